package dev.sluice.internal.entry.http.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import dev.sluice.CircuitOpenException;
import dev.sluice.RejectionRenderer;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.http.ResponseEntity;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

class RejectionAdviceTest {

    @RestController
    static class Shop {
        @GetMapping("/closed")
        @RateLimited(rate = "0/s")
        String closed() {
            return "ok";
        }

        @GetMapping("/failing")
        @CircuitProtected(consecutiveFailures = 1, openFor = "1h")
        void failing(HttpServletResponse response) {
            response.setStatus(502);
        }
    }

    @RestControllerAdvice
    static class OwnAdvice {
        @ExceptionHandler
        ResponseEntity<String> anything(Exception e) {
            return ResponseEntity.status(500).body("catch-all");
        }

        @ExceptionHandler
        ResponseEntity<String> open(CircuitOpenException e) {
            return ResponseEntity.status(418).body("own");
        }
    }

    @Test
    void adviceThatNamesTheExceptionWinsAndACatchAllDoesNot() {
        new WebApplicationContextRunner()
                .withConfiguration(Applications.SLUICE)
                .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
                .withUserConfiguration(Shop.class, OwnAdvice.class)
                .withBean(
                        RejectionRenderer.class,
                        () -> rejection -> new RejectionRenderer.Body("text/plain", "rendered"))
                .run(context -> {
                    MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
                    List<String> answers = new ArrayList<>();
                    for (String path : List.of("/closed", "/failing", "/failing")) {
                        MockHttpServletResponse response =
                                mvc.perform(get(path)).andReturn().getResponse();
                        answers.add(response.getStatus() + " " + response.getContentAsString());
                    }
                    assertThat(answers).containsExactly("429 rendered", "502 ", "418 own");
                });
    }
}
