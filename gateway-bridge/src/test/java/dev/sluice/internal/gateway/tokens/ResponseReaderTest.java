package dev.sluice.internal.gateway.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ResponseReaderTest {

    private static final long ESTIMATED_INPUT = 500;
    private static final Usage REPORTED = new Usage(11, 7, 18, true);

    private static final String CHAT = """
            {"choices":[{"message":{"content":"\\"},\\"usage\\":{\\"total_tokens\\":99} é\\\\"}}],
             "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18,
                       "prompt_tokens_details": {"cached_tokens": 5}}}""";

    private static final String CHAT_TEXT = """
            : "usage":{"total_tokens":99}

            data: {"choices":[{"delta":{"role":"assistant","content":""},"finish_reason":null}],"usage":null}

            data: {"choices":[{"delta":{"content":"Hello, w\\u00f6rld"},"finish_reason":null}],"usage":null}

            data:{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"{\\"usage\\":1}"}}]}}]}

            data: {"choices":[{"delta":{},"finish_reason":"stop"}],"usage":null}

            """;

    private static final String CHAT_USAGE = """
            data: {"choices":[],
            id: 7
            data: "usage":{"prompt_tokens":11,"completion_tokens":7,"total_tokens":18}}""";

    private static final String RESPONSE = """
            {"output":[{"content":[{"text":"Hello"}]}],"tools":[{"parameters":{"usage":{"input_tokens":99}}}],\
            "usage":{"input_tokens":11,"input_tokens_details":{"cached_tokens":5},"output_tokens":7,"total_tokens":18},\
            "metadata":{"usage":{"total_tokens":"99"}}}""";

    private static final String RESPONSE_TEXT = """
            event: response.created
            data: {"response":{"usage":{"input_tokens":0,"output_tokens":0}},"type":"response.created"}

            event: response.output_text.delta
            data: {"type":"response.output_text.delta","delta":"Hello, world"}

            event: response.output_text.done
            data: {"type":"response.output_text.done","text":"Hello, world"}

            """;

    private static final String MESSAGE = """
            {"content":[{"type":"tool_use","input":{"usage":{"output_tokens":99}}}],"stop_reason":"tool_use",
             "usage":{"input_tokens":2,"cache_creation_input_tokens":4,"cache_read_input_tokens":5,
                      "output_tokens":7}}""";

    private static final String MESSAGE_TEXT = """
            event: message_start
            data: {"type":"message_start","message":{"usage":{"input_tokens":2,"cache_creation_input_tokens":4,\
            "cache_read_input_tokens":5,"output_tokens":1}}}

            event: content_block_delta
            data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"Hello, world"}}

            """;

    private static final String MESSAGE_RUNNING = """
            event: message_delta
            data: {"type":"message_delta","delta":{"stop_reason":null},"usage":{"output_tokens":5}}

            """;

    private static final String MESSAGE_END = """
            event: message_delta
            data: {"usage":{"input_tokens":null,"output_tokens":7},"delta":{"stop_reason":"end_turn"}}

            """;

    static Stream<Arguments> formats() {
        String chatStream = CHAT_TEXT + CHAT_USAGE + "\n\ndata: [DONE]\n\n";
        return Stream.of(
                argumentSet("chat", CHAT),
                argumentSet("chat stream", chatStream),
                argumentSet("chat stream, CRLF", chatStream.replace("\n", "\r\n")),
                argumentSet("chat stream, CR", chatStream.replace("\n", "\r")),
                argumentSet("byte order mark", "\uFEFF" + CHAT_USAGE),
                argumentSet("response", RESPONSE),
                argumentSet("response completed", responseStream("completed")),
                argumentSet("response incomplete", responseStream("incomplete")),
                argumentSet("response failed", responseStream("failed")),
                argumentSet("message", MESSAGE),
                argumentSet("message stream", MESSAGE_TEXT + MESSAGE_RUNNING + MESSAGE_END));
    }

    private static String responseStream(String ending) {
        return RESPONSE_TEXT + "data: {\"type\":\"response." + ending + "\",\"response\":" + RESPONSE + "}\n\n";
    }

    /** The response is never completed, so this also shows that a hang-up after the report leaves it final. */
    @ParameterizedTest
    @MethodSource("formats")
    void eachFormatIsReadWhereverItIsSplit(String body) throws IOException {
        byte[] plain = body.getBytes(UTF_8);
        int half = plain.length / 2;
        assertReadAtEverySplit("", plain);
        assertReadAtEverySplit("GZip", gzip(plain));
        assertReadAtEverySplit("gzip", withOptionalHeaderParts(gzip(plain)));
        assertReadAtEverySplit(
                "x-gzip", join(gzip(Arrays.copyOf(plain, half)), gzip(Arrays.copyOfRange(plain, half, plain.length))));
        assertReadAtEverySplit("deflate", deflate(plain, false));
        assertReadAtEverySplit("deflate", deflate(plain, true));
    }

    private static void assertReadAtEverySplit(String coding, byte[] body) {
        ResponseReader byteByByte = new ResponseReader(200, coding);
        for (int split = 0; split < body.length; split++) {
            ResponseReader reader = new ResponseReader(200, coding);
            reader.accept(ByteBuffer.wrap(body, 0, split));
            reader.accept(ByteBuffer.wrap(body, split, body.length - split));
            reader.close();
            assertThat(reader.usage(ESTIMATED_INPUT))
                    .as("%s at %d", coding, split)
                    .isEqualTo(REPORTED);
            byteByByte.accept(ByteBuffer.wrap(body, split, 1));
        }
        byteByByte.close();
        assertThat(byteByByte.usage(ESTIMATED_INPUT)).isEqualTo(REPORTED);
    }

    @Test
    void embeddingsHaveOnlyInput() {
        assertThat(whole(200, "{\"data\":[{\"embedding\":[0.1,-2e-3]}],\"usage\":{\"prompt_tokens\":8}}"))
                .isEqualTo(new Usage(8, 0, 8, true));
        assertThat(whole(200, "{\"usage\":{\"total_tokens\":8}}")).isEqualTo(new Usage(8, 0, 8, true));
    }

    @Test
    void withoutAReportOnlyTheTextIsMeasured() {
        // 13 bytes of content and 11 of arguments.
        assertThat(whole(200, CHAT_TEXT + "data: [DONE]\n\n")).isEqualTo(new Usage(500, 8, 508, false));
        assertThat(brokenOff("{\"choices\":[{\"message\":{\"content\":\"" + "x".repeat(300)))
                .isEqualTo(new Usage(500, 100, 600, false));
        assertThat(brokenOff(RESPONSE_TEXT.substring(RESPONSE_TEXT.indexOf("\n\n"))))
                .isEqualTo(new Usage(500, 4, 504, false));
    }

    @Test
    void eachPieceOfTextIsAtLeastOneToken() {
        assertThat(brokenOff("data: {\"choices\":[{\"delta\":{\"content\":\"7\"}}]}\n\n".repeat(30)))
                .isEqualTo(new Usage(500, 30, 530, false));
    }

    @Test
    void runningTotalsAreNotFinalUntilTheStreamEndsWell() {
        String running = """
                data: {"usage":{"prompt_tokens":11,"completion_tokens":7},"choices":[{"delta":{"content":"Hi"}}]}

                """;
        assertThat(brokenOff(running)).isEqualTo(new Usage(11, 7, 18, false));
        assertThat(brokenOff(running + "data: [DONE]")).isEqualTo(REPORTED);
        assertThat(whole(200, running)).isEqualTo(REPORTED);
        assertThat(whole(200, running + CHAT_TEXT)).isEqualTo(new Usage(11, 9, 20, false));

        assertThat(whole(200, MESSAGE_TEXT)).isEqualTo(new Usage(11, 4, 15, false));
        assertThat(brokenOff(MESSAGE_TEXT + MESSAGE_RUNNING)).isEqualTo(new Usage(11, 5, 16, false));
        assertThat(brokenOff(MESSAGE_TEXT + MESSAGE_RUNNING + "data: {\"type\":\"message_stop\"}"))
                .isEqualTo(new Usage(11, 5, 16, true));
    }

    @Test
    void aReportOfZerosAfterTextIsNotFinal() {
        assertThat(whole(200, CHAT_TEXT + "data: {\"usage\":{\"prompt_tokens\":0,\"completion_tokens\":0}}\n\n"))
                .isEqualTo(new Usage(0, 8, 8, false));
    }

    @Test
    void aMalformedEventDoesNotSpoilTheNext() {
        assertThat(brokenOff("data: {\"a\":[{\"b\":\"unfinished\n\n" + CHAT_USAGE))
                .isEqualTo(REPORTED);
    }

    @Test
    void anErrorCostsOnlyWhatItReports() {
        assertThat(whole(429, "{\"error\":{\"message\":\"Slow down\"}}")).isEqualTo(Usage.NONE);
        assertThat(whole(502, "<html>Bad gateway</html>")).isEqualTo(Usage.NONE);
        assertThat(whole(500, CHAT)).isEqualTo(REPORTED);
    }

    @Test
    void aNegativeCountIsNoReport() {
        assertThat(whole(200, "{\"usage\":{\"total_tokens\":-5}}")).isEqualTo(new Usage(500, 0, 500, false));
    }

    @Test
    void whatCannotBeDecodedIsNotFinal() {
        for (String coding : List.of("br", "gzip, gzip", "gzip", "deflate")) {
            ResponseReader reader = new ResponseReader(200, coding);
            reader.accept(UTF_8.encode(CHAT));
            reader.completed();
            reader.close();
            assertThat(reader.usage(ESTIMATED_INPUT)).as(coding).isEqualTo(new Usage(500, 0, 500, false));
        }
    }

    @Test
    void noiseIsNeverAReportOrAnError() {
        Random random = new Random(1);
        String[] parts = {"{", "}", "[", "]", "\"", "\\", "\\u", ":", ",", "\n", "data:", "\"usage\"", "1", "\"delta\""
        };
        for (int round = 0; round < 2000; round++) {
            StringBuilder noise = new StringBuilder();
            random.ints(60, 0, parts.length).forEach(part -> noise.append(parts[part]));
            assertThat(whole(200, noise.toString()).isFinal()).as("%s", noise).isFalse();
        }
    }

    @Test
    void aCompressionBombIsGivenUp() throws IOException {
        byte[] megabyte = gzip(new byte[1 << 20]);
        AtomicLong inflated = new AtomicLong();
        try (Decompressor decompressor = new Decompressor(true, bytes -> inflated.addAndGet(bytes.remaining()))) {
            int members = 0;
            while (!decompressor.hasGivenUp() && members++ < 1000) {
                decompressor.accept(ByteBuffer.wrap(megabyte));
            }
            long allowed = Decompressor.ALLOWANCE + (long) Decompressor.MAX_RATIO * members * megabyte.length;
            assertThat(inflated.get()).isBetween(allowed, allowed + 4096);
        }
    }

    @Test
    void onlyReadableEncodingsAreAskedFor() {
        assertThat(ResponseReader.readableEncodings(List.of("br", "GZIP ;q=0.5", "zstd", "deflate", "*")))
                .isEqualTo("GZIP ;q=0.5, deflate");
        assertThat(ResponseReader.readableEncodings(List.of("br", "identity;q=0")))
                .isEqualTo("identity");
    }

    private static Usage whole(int status, String body) {
        ResponseReader reader = new ResponseReader(status, "");
        reader.accept(UTF_8.encode(body));
        reader.completed();
        return reader.usage(ESTIMATED_INPUT);
    }

    private static Usage brokenOff(String body) {
        ResponseReader reader = new ResponseReader(200, "");
        reader.accept(UTF_8.encode(body));
        return reader.usage(ESTIMATED_INPUT);
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    /** Adds two extra bytes, a name, a comment and a checksum. */
    private static byte[] withOptionalHeaderParts(byte[] gzip) {
        byte[] header = Arrays.copyOf(gzip, 10);
        header[3] = 2 | 4 | 8 | 16;
        byte[] parts = {2, 0, 0, 0, 'n', 0, 'c', 0, 1, 1};
        return join(join(header, parts), Arrays.copyOfRange(gzip, 10, gzip.length));
    }

    private static byte[] deflate(byte[] plain, boolean raw) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, raw);
        try (OutputStream out = new DeflaterOutputStream(bytes, deflater)) {
            out.write(plain);
        }
        deflater.end();
        return bytes.toByteArray();
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
