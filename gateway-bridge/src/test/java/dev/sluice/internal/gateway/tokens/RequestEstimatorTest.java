package dev.sluice.internal.gateway.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestEstimatorTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            50   | {"max_tokens":50}
            60   | {"model":"m", "max_completion_tokens" : 60 }
            70   | {"max_tokens":1,"max_output_tokens":70,"max_completion_tokens":2}
            80   | {"max_tokens":80,"max_tokens":1}
            90   | {"max\\u005ftokens":90}
            150  | {"n":3,"max_tokens":50}
            50   | {"n":0,"max_tokens":"50"}
            100  | {"max_tokens":99.5}
            2000 | {"max_tokens":2e3}
            1024 | {"max_tokens":-1}
            1024 | {"max_tokens":null}
            1024 | {"max_tokens":"many"}
            1024 | {"messages":[{"max_tokens":1,"content":"\\",\\"max_tokens\\":1"}]}
            40   | {"messages":[{"content":"}]\\\\"},{"n":9}],"max_tokens":40}
            1024 | no JSON
            """)
    void theOutputAskedForIsAddedToTheSizeWhereverTheBodyIsSplit(long output, String body) {
        byte[] bytes = body.getBytes(UTF_8);
        for (int split = 0; split < bytes.length; split++) {
            RequestEstimator estimator = new RequestEstimator(-1);
            estimator.accept(Arrays.copyOf(bytes, split));
            estimator.accept(Arrays.copyOfRange(bytes, split, bytes.length));
            assertThat(estimator.estimate()).isEqualTo((bytes.length + 2) / 3 + output);
        }
    }

    @Test
    void deepNestingAndLongKeysHideNothing() {
        String nested = "[".repeat(100_000) + "]".repeat(100_000);
        String body = "{\"a\":" + nested + ",\"n\":" + nested + ",\"max_tokens" + "s".repeat(100_000)
                + "\":9999,\"max_tokens\":50}";
        assertThat(estimate(body)).isEqualTo((body.length() + 2) / 3 + 50);
    }

    @Test
    void hugeNumbersDoNotOverflow() {
        assertThat(estimate("{\"max_tokens\":1e999,\"n\":99999999999999999999}"))
                .isEqualTo(TokenCounts.MAX);
        assertThat(estimate("{\"max_tokens\":0." + "0".repeat(100) + "1e105}")).isEqualTo(TokenCounts.MAX);
    }

    @Test
    void aLargeBodyIsJudgedByItsSizeAlone() {
        String atTheBound = "{\"max_tokens\":50}" + " ".repeat(RequestEstimator.MAX_BYTES - 17);
        assertThat(estimate(atTheBound)).isEqualTo(1_398_102 + 50);
        assertThat(estimate(atTheBound + " ".repeat(1000))).isEqualTo(1_398_102);
        assertThat(new RequestEstimator(6_000_000).estimate()).isEqualTo(2_000_000);
    }

    @Test
    void noBodyAsksForNoOutput() {
        assertThat(estimate("")).isEqualTo(1);
    }

    private static long estimate(String body) {
        RequestEstimator estimator = new RequestEstimator(-1);
        estimator.accept(body.getBytes(UTF_8));
        return estimator.estimate();
    }
}
