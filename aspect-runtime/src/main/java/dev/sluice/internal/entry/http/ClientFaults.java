package dev.sluice.internal.entry.http;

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

    private static final Pattern SERVER_CODE =
            Pattern.compile("(java|jdk|sun|io\\.(undertow|netty)|(com\\.fasterxml|tools)\\.jackson"
                    + "|org\\.(apache\\.(catalina|coyote|tomcat)|eclipse\\.jetty|xnio|jboss|springframework))\\..*");

    /** Methods that read from the client or write to it. The last is a charset that Java can read but not write. */
    private static final Pattern CLIENT_IO = Pattern.compile(
            ".*\\.(Coyote(In|Out)putStream|CoyoteReader|Http(In|Out)put|Servlet(In|Out)putStreamImpl)#.*"
                    + "|.*Request(Impl)?#get(Parameter|Part).*"
                    + "|.*\\.servlet\\.function\\.DefaultServerRequest#body.*"
                    + "|.*\\.UndertowServerHttpResponse\\$.*#(write|flush).*"
                    + "|sun\\.nio\\.cs\\..*#newEncoder");

    private ClientFaults() {}

    /** @param causes an exception and its causes */
    static boolean isAmong(List<Throwable> causes) {
        boolean outbound = isOutbound(causes);
        return causes.stream()
                .anyMatch(cause -> is(cause, TYPES)
                        || (!outbound && (is(cause, JETTYS) || isUnsendableHeader(cause)))
                        || arisesInClientStream(cause)
                        || followsNettysOwnAnswer(cause));
    }

    /** Whether an HTTP client has wrapped the exception. */
    static boolean isOutbound(List<Throwable> causes) {
        return causes.stream().anyMatch(cause -> is(cause, HTTP_CLIENTS));
    }

    /** The top of its stack, each frame as {@code class#method}, down to the first that is not in these libraries. */
    static Stream<String> origin(Throwable exception, Pattern libraries) {
        // Reactor's checkpoints move an exception's stack into a suppressed one of their own.
        Throwable traced = Stream.of(exception.getSuppressed())
                .filter(other ->
                        other.getClass().getName().endsWith("OnAssemblyException") && other.getStackTrace().length > 0)
                .findFirst()
                .orElse(exception);
        return Stream.of(traced.getStackTrace())
                .map(frame -> frame.getClassName() + "#" + frame.getMethodName())
                .takeWhile(libraries.asMatchPredicate());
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
                && origin(exception, SERVER_CODE).anyMatch(CLIENT_IO.asMatchPredicate());
    }

    /** A route can copy the client's text into a header. Netty checks a backend's headers too, but in its decoder. */
    private static boolean isUnsendableHeader(Throwable exception) {
        return origin(exception, SERVER_CODE).anyMatch(frame -> frame.matches("io\\.netty\\..*Headers#validateValue"))
                && origin(exception, SERVER_CODE).noneMatch(frame -> frame.contains("Decoder#"));
    }
}
