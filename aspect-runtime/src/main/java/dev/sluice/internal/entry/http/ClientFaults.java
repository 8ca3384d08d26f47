package dev.sluice.internal.entry.http;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises exceptions from a client that hung up, stalled or sent garbage. By name, as any server may be absent. */
final class ClientFaults {

    private static final Pattern TYPES = Pattern.compile("org\\.apache\\.catalina\\.connector\\.ClientAbortException"
            + "|org\\.apache\\.tomcat\\.util\\.http\\.InvalidParameterException"
            + "|org\\.springframework\\.web\\.context\\.request\\.async\\.AsyncRequestNotUsableException");

    /** Jetty's HTTP client throws this too, when a backend hangs up, but wrapped in one of {@link #HTTP_CLIENTS}. */
    private static final Pattern JETTY_EOF = Pattern.compile("org\\.eclipse\\.jetty\\..*EofException");

    private static final Pattern HTTP_CLIENTS = Pattern.compile(
            "(feign|org\\.springframework\\.web(\\.reactive\\.function)?\\.client)\\..*|java\\.util\\.concurrent\\.ExecutionException");

    private static final Pattern SERVER_CODE =
            Pattern.compile("(java|jdk|sun|io\\.(undertow|netty)|(com\\.fasterxml|tools)\\.jackson"
                    + "|org\\.(apache\\.(catalina|coyote|tomcat)|eclipse\\.jetty|xnio|jboss|springframework))\\..*");

    /** Methods that read from or write to the client. The last fails on a charset that Java can only decode. */
    private static final Pattern CLIENT_IO = Pattern.compile(
            ".*\\.(Coyote(In|Out)putStream|CoyoteReader|Http(In|Out)put|Servlet(In|Out)putStreamImpl)#.*"
                    + "|.*Request(Impl)?#get(Parameter|Part).*"
                    + "|.*\\.servlet\\.function\\.DefaultServerRequest#body.*"
                    + "|.*\\.UndertowServerHttpResponse\\$.*#(write|flush).*"
                    + "|sun\\.nio\\.cs\\..*#newEncoder");

    private ClientFaults() {}

    static boolean isAmong(List<Throwable> causes) {
        boolean outbound = isOutbound(causes);
        return causes.stream()
                .anyMatch(cause -> is(cause, TYPES)
                        || (!outbound && (is(cause, JETTY_EOF) || isUnsendableHeader(cause)))
                        || arisesInClientStream(cause)
                        || isResponseAlreadySent(cause));
    }

    static boolean isOutbound(List<Throwable> causes) {
        return causes.stream().anyMatch(cause -> is(cause, HTTP_CLIENTS));
    }

    /** The top stack frames, each as {@code class#method}, down to the first that is outside {@code libraries}. */
    static Stream<String> origin(Throwable exception, Pattern libraries) {
        // Reactor's checkpoints move an exception's stack trace into a suppressed exception.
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

    /** Reactor Netty responds 400 to a broken body by itself, and then rejects the application's response. */
    private static boolean isResponseAlreadySent(Throwable exception) {
        return "Status and headers already sent".equals(exception.getMessage());
    }

    /** Most client faults are plain {@code IOException}s, like a backend's. Only the stack trace tells them apart. */
    private static boolean arisesInClientStream(Throwable exception) {
        return !(exception instanceof IllegalStateException)
                && origin(exception, SERVER_CODE).anyMatch(CLIENT_IO.asMatchPredicate());
    }

    /** A route may copy invalid client text into a header. A backend's invalid header fails in a decoder instead. */
    private static boolean isUnsendableHeader(Throwable exception) {
        return origin(exception, SERVER_CODE).anyMatch(frame -> frame.matches("io\\.netty\\..*Headers#validateValue"))
                && origin(exception, SERVER_CODE).noneMatch(frame -> frame.contains("Decoder#"));
    }
}
