package dev.sluice.neighbours.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.request;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.test.AutoConfigureSluice;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.http.ResponseEntity;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.WebApplicationContext;

@WebMvcTest(properties = {"sluice.limits.later.paths=/orders/later", "sluice.limits.later.concurrent=1"})
@ExtendWith(OutputCaptureExtension.class)
@AutoConfigureSluice
@ContextConfiguration(classes = {Greetings.Application.class, WebMvcSliceIT.Orders.class})
class WebMvcSliceIT {

    static class Unknown extends RuntimeException {}

    @RestController
    static class Orders implements Supplier<String> {
        @Override
        @GetMapping("/orders")
        @RateLimited(name = "orders", rate = "1/1h", key = "ip")
        public String get() {
            return "none";
        }

        @GetMapping("/orders/unknown")
        @CircuitProtected(consecutiveFailures = 1)
        public String unknown() {
            throw new Unknown();
        }

        @GetMapping("/orders/later")
        @CircuitProtected(maxConcurrent = 1)
        public Callable<String> later() {
            return () -> "done";
        }

        @ExceptionHandler
        ResponseEntity<String> notFound(Unknown unknown) {
            return ResponseEntity.notFound().build();
        }
    }

    @Autowired
    MockMvc mvc;

    @Autowired
    Limiters limiters;

    @RepeatedTest(2)
    void eachTestStartsWithAFullQuota() throws Exception {
        mvc.perform(get("/orders")).andExpect(status().isOk());
        mvc.perform(get("/orders")).andExpect(status().isTooManyRequests()).andExpect(header().exists("Retry-After"));
        assertThat(limiters.get("orders").peek("127.0.0.1").allowed()).isFalse();
    }

    /** Without an asyncDispatch, MockMvc never ends the request. */
    @RepeatedTest(2)
    void eachTestStartsWithFreeSlots() throws Exception {
        mvc.perform(get("/orders/later")).andExpect(request().asyncResult("done"));
        mvc.perform(get("/orders/later")).andExpect(status().isTooManyRequests());
    }

    @Test
    void aBreakerGoesByTheAdviceWithFiltersAndWithout(WebApplicationContext context, CapturedOutput log)
            throws Exception {
        for (MockMvc each :
                List.of(mvc, MockMvcBuilders.webAppContextSetup(context).build())) {
            each.perform(get("/orders/unknown")).andExpect(status().isNotFound());
            each.perform(get("/orders/unknown")).andExpect(status().isNotFound());
        }
        assertThat(log.getAll()).containsOnlyOnce("did not pass Sluice's filters");
    }
}
