package dev.sluice.examples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import dev.sluice.Limiters;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;

/** How an application tests its limits without sleeping. docs/testing.md explains it. */
@SpringBootTest(properties = "sluice.store=memory")
@Import(TestClock.class)
class ShopTest {

    @Autowired
    TestClock clock;

    @Autowired
    Limiters limiters;

    MockMvc mvc;

    @BeforeEach
    void startAfresh(WebApplicationContext context) {
        limiters.resetAll();
        // @AutoConfigureMockMvc does the same, but its package depends on the version of Spring Boot.
        var builder = MockMvcBuilders.webAppContextSetup(context);
        context.getBeanProvider(FilterRegistrationBean.class)
                .orderedStream()
                .forEach(filter -> builder.addFilters(filter.getFilter()));
        mvc = builder.build();
    }

    @Test
    void aBlockEndsAfterAnHour() throws Exception {
        assertThat(statuses(6, login("guess"))).containsExactly(403, 403, 403, 403, 403, 429);

        clock.advance(Duration.ofMinutes(59));
        assertThat(status(login("secret"))).isEqualTo(429);

        clock.advance(Duration.ofMinutes(1));
        assertThat(status(login("secret"))).isEqualTo(200);
    }

    @Test
    void rightPasswordsCostNothing() throws Exception {
        assertThat(statuses(10, login("secret"))).containsOnly(200);
    }

    @Test
    void aResetLiftsABlock() throws Exception {
        assertThat(statuses(6, login("guess"))).endsWith(429);

        limiters.resetAll();

        assertThat(status(login("secret"))).isEqualTo(200);
    }

    @Test
    void exportsStartAgainAtMidnightInBerlin() throws Exception {
        ZoneId berlin = ZoneId.of("Europe/Berlin");
        Instant midnight = LocalDate.ofInstant(clock.instant(), berlin)
                .plusDays(2)
                .atStartOfDay(berlin)
                .toInstant();
        clock.advance(Duration.between(clock.instant(), midnight.minusSeconds(1)));
        assertThat(statuses(4, get("/api/export"))).containsExactly(200, 200, 200, 429);

        clock.advance(Duration.ofSeconds(1));

        assertThat(status(get("/api/export"))).isEqualTo(200);
    }

    @Test
    void coldOffersAdmitAThird() throws Exception {
        assertThat(statuses(10, get("/api/offers"))).containsOnly(200);
        assertThat(status(get("/api/offers"))).isEqualTo(429);
    }

    private static RequestBuilder login(String password) {
        return post("/api/login").param("username", "ann").param("password", password);
    }

    private int status(RequestBuilder request) throws Exception {
        return mvc.perform(request).andReturn().getResponse().getStatus();
    }

    private List<Integer> statuses(int times, RequestBuilder request) throws Exception {
        var statuses = new ArrayList<Integer>();
        for (int i = 0; i < times; i++) {
            statuses.add(status(request));
        }
        return statuses;
    }
}
