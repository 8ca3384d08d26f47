package dev.sluice.neighbours.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.when;

import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import reactor.core.publisher.Mono;

@SpringBootTest(
        classes = {
            Greetings.Application.class,
            Greetings.StoredNames.class,
            Greetings.Words.class,
            Greetings.Greeter.class,
            Greetings.Marks.class
        },
        properties = {"spring.main.web-application-type=none", "sluice.limits.marks-mark.rate=1/1h"})
class MocksIT {

    @MockitoBean
    Greetings.Words words;

    @MockitoBean
    Greetings.Names names;

    /** On Boot 3.5, the empty brackets make this the older annotation. */
    @SuppressWarnings({"removal", "UnnecessaryParentheses"})
    @MockitoBean()
    Greetings.Greeter greeter;

    @MockitoSpyBean
    Greetings.Marks marks;

    @Test
    void aMockIsAMock() {
        when(words.word()).thenReturn("Hi");
        when(names.name()).thenThrow(new IllegalStateException("stubbed"));

        assertThat(List.of(words.word(), words.word())).containsOnly("Hi");
        assertThatThrownBy(names::name).hasMessage("stubbed");
    }

    @Test
    void soIsAMockedController() {
        Mono<String> stubbed = Mono.just("Hi");
        when(greeter.get()).thenReturn(stubbed);

        assertThat(List.of(greeter.get(), greeter.get())).containsOnly(stubbed);
    }

    @Test
    void aMockedBeansLimitStillHasItsName(@Autowired Limiters limiters) {
        assertThat(limiters.get("words").peek("").remaining()).isEqualTo(1);
    }

    @Test
    void aSpyIsGuardedAsTheBeanIs() {
        assertThat(marks.mark()).isEqualTo("!");
        assertThatThrownBy(marks::mark).isInstanceOf(RateLimitExceededException.class);
    }
}
