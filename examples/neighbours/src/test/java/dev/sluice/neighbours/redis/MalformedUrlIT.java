package dev.sluice.neighbours.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class MalformedUrlIT {

    @Test
    void startUpStopsWithoutLoggingThePassword(CapturedOutput log) throws IOException {
        App.Builder app = App.withoutServer()
                .with(Library.REDIS_STORE)
                .properties(App.REDIS + ".url=redis://:hunter2^@127.0.0.1:" + RedisServer.freePort());

        assertThatThrownBy(app::start).hasStackTraceContaining("percent-encoded");
        assertThat(log).contains("percent-encoded").doesNotContain("hunter2");
    }
}
