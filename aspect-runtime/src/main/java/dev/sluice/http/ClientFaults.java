package dev.sluice.http;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Knows how servers say that their client hung up, stalled or sent what cannot be read. By name, as any may be absent. */
final class ClientFaults {

    /** The status that stands for them, after nginx. */
    static final int STATUS = 499;

    private static final Pattern TYPES = Pattern.compile("org\\.apache\\.catalina\\.connector\\.ClientAbortException"
            + "|org\\.apache\\.tomcat\\.util\\.http\\.InvalidParameterException"
            + "|org\\.springframework\\.web\\.context\\.request\\.async\\.AsyncRequestNotUsableException");

    /** Jetty's HTTP client throws this too, when a backend hangs up. It then arrives in one of the exceptions below. */
    private static final Pattern JETTYS = Pattern.compile("org\\.eclipse\\.jetty\\..*EofException");

    private static final Pattern HTTP_CLIENTS = Pattern.compile(
            "(feign|org\\.springframework\\.web(\\.reactive\\.function)?\\.client)\\..*|java\\.util\\.concurrent\\.ExecutionException");

    private static final Pattern SERVER_CODE = Pattern.compile(
            "(java|jdk|sun|org\\.apache\\.(catalina|coyote|tomcat)|org\\.eclipse\\.jetty|io\\.undertow|org\\.(xnio|jboss))\\..*");

    /** A container's methods that read from its client or write to it. */
    private static final Pattern CLIENT_IO = Pattern.compile(
            ".*\\.(Coyote(In|Out)putStream|CoyoteReader|Http(In|Out)put|Servlet(In|Out)putStreamImpl)#.*"
                    + "|.*Request(Impl)?#get(Parameter|Part).*");

    /** A client can ask for a charset that Java reads but cannot write. */
    private static final Pattern ENCODERS = Pattern.compile("sun\\.nio\\.cs\\..*#newEncoder");

    private static final Pattern FORM_READERS = Pattern.compile(
            "org\\.springframework\\.http\\.codec\\.(FormHttpMessageReader|multipart\\.\\w*(Parser|Reader)\\b.*)#.*");

    private ClientFaults() {}

    /** @param causes an exception and its causes */
    static boolean isAmong(List<Throwable> causes) {
        boolean outbound = causes.stream().anyMatch(cause -> is(cause, HTTP_CLIENTS));
        return causes.stream()
                .anyMatch(cause -> is(cause, TYPES)
                        || (!outbound && (is(cause, JETTYS) || arisesIn(cause, ENCODERS)))
                        || arisesInClientStream(cause)
                        || followsNettysOwnAnswer(cause));
    }

    /** Whether WebFlux could not decode a form or its parts. They may be a client's or a backend's. */
    static boolean isFaultyForm(Throwable exception) {
        return arisesIn(exception, FORM_READERS);
    }

    private static boolean is(Throwable exception, Pattern types) {
        return types.matcher(exception.getClass().getName()).matches();
    }

    /** Reactor Netty answers a broken body with 400 by itself, and then refuses the application's response. */
    private static boolean followsNettysOwnAnswer(Throwable exception) {
        return "Status and headers already sent".equals(exception.getMessage());
    }

    /** Most are plain {@code IOException}s, like a backend's. Only where they were thrown tells them apart. */
    private static boolean arisesInClientStream(Throwable exception) {
        return !(exception instanceof IllegalStateException)
                && frames(exception).takeWhile(SERVER_CODE.asMatchPredicate()).anyMatch(CLIENT_IO.asMatchPredicate());
    }

    private static boolean arisesIn(Throwable exception, Pattern methods) {
        return frames(exception)
                .dropWhile(frame -> frame.startsWith("java."))
                .limit(1)
                .anyMatch(methods.asMatchPredicate());
    }

    private static Stream<String> frames(Throwable exception) {
        return Stream.of(exception.getStackTrace()).map(frame -> frame.getClassName() + "#" + frame.getMethodName());
    }
}
