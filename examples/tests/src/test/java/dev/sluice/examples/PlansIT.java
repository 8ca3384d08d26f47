package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlansIT {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @Test
    void twoShopsShowOneUsageAndReportEightyPercentOnce() {
        App first = Shared.onRedis().shop();
        try (App second = Shared.onRedis().startSecondShop()) {
            assertThat(ann(first, "/api/quote").statuses(40)).containsOnly(200);
            assertThat(ann(second, "/api/quote").statuses(39)).containsOnly(200);
            assertUsage(first, 79);
            assertThat(reports(first, second)).isEmpty();

            var callers = new ArrayList<Request>();
            callers.addAll(Collections.nCopies(10, ann(first, "/api/quote")));
            callers.addAll(Collections.nCopies(10, ann(second, "/api/quote")));
            assertThat(Load.times(2, callers).statuses()).containsOnly(entry(200, 21), entry(429, 19));

            await().until(() -> !reports(first, second).isEmpty());
            assertUsage(first, 100);
            assertUsage(second, 100);
            assertThat(reports(first, second)).singleElement().asString().endsWith("80 % of the month's quotes");
        }
    }

    private static void assertUsage(App shop, int used) {
        // Ann's billing day is the 31st, so her plan renews as the last day of each month begins.
        LocalDate tomorrow = LocalDate.now(BERLIN).plusDays(1);
        long renewal = tomorrow.withDayOfMonth(tomorrow.lengthOfMonth())
                .atStartOfDay(BERLIN)
                .toEpochSecond();
        long before = Instant.now().getEpochSecond();
        String page = ann(shop, "/api/usage").send().body();
        long after = Instant.now().getEpochSecond() + 1;

        String figures = "{\"plan\":\"pro\",\"limit\":100,\"used\":%d,\"remaining\":%d,\"renewsInSeconds\":"
                .formatted(used, 100 - used);
        assertThat(page).startsWith(figures);
        assertThat(Long.parseLong(page.substring(figures.length(), page.length() - 1)))
                .isBetween(renewal - after, renewal - before);
    }

    private static Request ann(App shop, String path) {
        return shop.get(path).header("X-User-ID", "ann");
    }

    private static List<String> reports(App first, App second) {
        return (first.log() + second.log())
                .lines()
                .filter(line -> line.contains("ann has used"))
                .toList();
    }
}
