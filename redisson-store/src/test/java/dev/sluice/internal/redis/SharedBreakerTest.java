package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.ops.OverrideSynchronizer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** One breaker on two instances. */
class SharedBreakerTest {

    @AutoClose
    private final RedisServer server = RedisServer.start();

    private final ApplicationContextRunner instance = Applications.with(Payments.class)
            .withPropertyValues(
                    "spring.data.redis.url=" + server.url(),
                    "sluice.breakers.pay.shared=true",
                    "sluice.breakers.pay.quorum=1");

    static class Payments {
        @CircuitProtected(name = "pay", consecutiveFailures = 1, openFor = "1h")
        public void pay(boolean fails) {
            if (fails) {
                throw new IllegalStateException();
            }
        }
    }

    @Test
    void withoutRedisEachWorksAloneAndWhatOpenedSpreadsOnItsReturn() {
        instance.run(failing -> instance.run(sound -> {
            server.kill();

            assertThatIllegalStateException()
                    .isThrownBy(() -> failing.getBean(Payments.class).pay(true));
            failing.getBean(OverrideSynchronizer.class).catchUp(Duration.ofMillis(200));
            sound.getBean(OverrideSynchronizer.class).catchUp(Duration.ofMillis(200));
            assertThat(isOpen(failing)).isTrue();
            assertThat(isOpen(sound)).isFalse();

            server.restart();
            await().until(() -> isOpen(sound));
        }));
    }

    private static boolean isOpen(ApplicationContext context) {
        return Applications.passed(1, () -> context.getBean(Payments.class).pay(false)) == 0;
    }
}
