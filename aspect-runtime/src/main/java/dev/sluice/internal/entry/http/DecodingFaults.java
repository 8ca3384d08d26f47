package dev.sluice.internal.entry.http;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises WebFlux's failures to decode a request body. Failing to decode a backend's response must still count. */
final class DecodingFaults {

    private static final Pattern LIBRARIES = Pattern.compile("(java|jdk|sun|org\\.springframework)\\..*");

    private static final Pattern DECODERS = Pattern.compile("org\\.springframework\\.("
            + "(http|core)\\.codec\\..*(Decoder|Reader|Tokenizer)\\b|http\\.codec\\.multipart"
            + "|web\\.reactive\\.function\\.(BodyExtractors|server\\.DefaultServerRequest)"
            + "|cloud\\.gateway\\..*\\.ModifyRequestBody).*");

    /** {@code WebClient} does not wrap what its decoders throw, but it adds a checkpoint that names this class. */
    private static final String CLIENT_RESPONSE = "DefaultClientResponse";

    /** Spring passes a text field to a handler that expects a file, and the cast then fails. */
    private static final Pattern NO_FILE = Pattern.compile(".* cannot be cast to class \\S+\\.multipart\\.FilePart .*");

    private DecodingFaults() {}

    static boolean isAmong(List<Throwable> causes) {
        return causes.stream().anyMatch(DecodingFaults::isDecodingFailure)
                && !ClientFaults.isOutbound(causes)
                && causes.stream().noneMatch(DecodingFaults::concernsAResponse);
    }

    private static boolean isDecodingFailure(Throwable exception) {
        return exception instanceof ClassCastException
                ? NO_FILE.matcher(String.valueOf(exception.getMessage())).matches()
                : ClientFaults.origin(exception, LIBRARIES).anyMatch(DECODERS.asMatchPredicate());
    }

    private static boolean concernsAResponse(Throwable exception) {
        return Stream.concat(
                        ClientFaults.origin(exception, LIBRARIES),
                        Stream.of(exception.getSuppressed()).map(Throwable::toString))
                .anyMatch(text -> text.contains(CLIENT_RESPONSE));
    }
}
