package dev.sluice.neighbours.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiters;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(
        classes = {Greetings.Application.class, Greetings.Words.class},
        properties = {"spring.main.web-application-type=none", "sluice.enabled=false"})
class DisabledIT {

    @Test
    void nothingIsLimitedAndLimitersCanStillBeInjected(@Autowired Greetings.Words words, @Autowired Limiters limiters) {
        assertThat(List.of(words.word(), words.word())).containsOnly("Hello");
        assertThat(limiters.get("words").tryAcquire("", 5).allowed()).isTrue();
    }
}
