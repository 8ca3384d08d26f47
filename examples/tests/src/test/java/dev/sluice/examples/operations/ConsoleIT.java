package dev.sluice.examples.operations;

import static dev.sluice.examples.operations.Fleet.A;
import static dev.sluice.examples.operations.Fleet.B;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.examples.Request;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.SearchContext;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The console, in headless Chromium. */
@Tag("only-boot-4.2")
class ConsoleIT {

    private static final String MARKUP = "<img>&amp;";

    @AutoClose("quit")
    private final ChromeDriver browser = browser();

    @Test
    void anOperatorChangesALimitAndABreaker() throws IOException {
        Fleet.configure("sluice.limits.[" + MARKUP + "].rate=1/s");
        browser.get(A.url().replace("//", "//admin:secret@") + "/actuator/sluice/console");
        Request report = B.get("/api/report");
        await().ignoreExceptions()
                .until(() -> !text(card("limits", "token-bucket"), ".refused b").equals("0"));
        assertThat(text(browser, "header")).contains("Redis is up");
        assertThat(text(browser, "#scope")).contains("this instance's alone");
        assertThat(text(browser, "#limits")).contains(MARKUP);
        assertThat(browser.findElements(By.tagName("img"))).isEmpty();
        assertThat(report.send().status()).isEqualTo(200);

        click(card("limits", "reports"), "Override rate");
        WebElement rate = browser.findElement(By.name("rate"));
        rate.sendKeys("1", Keys.ENTER);
        await().until(() -> text(browser, "form .note").startsWith("rate: "));
        rate.sendKeys("/1h", Keys.ENTER);
        await().until(() -> report.send().status() == 429);
        await().until(() -> text(card("limits", "reports"), ".overrides").contains("set to 1/1h by admin"));

        click(card("limits", "reports"), "Look up or reset a key");
        click(browser, "Look up");
        await().until(() -> text(browser, "form .note").startsWith("0 left"));
        click(browser, "Reset");
        await().until(() -> report.send().status() == 200);
        await().until(() -> text(browser, "#toast").contains("reset"));
        click(card("limits", "reports"), "End");
        await().until(() -> report.statuses(2).equals(List.of(200, 200)));

        Request order = B.post("/api/order/create");
        click(card("breakers", "orders"), "Force open");
        click(browser.findElement(By.tagName("dialog")), "Force open");
        await().until(() -> order.asNewUser().send().status() == 503);
        await().until(() -> text(card("breakers", "orders"), ".pill").equals("forced open"));

        click(card("breakers", "orders"), "Close");
        click(browser, "Close breaker");
        await().until(() -> order.asNewUser().send().status() == 200);

        assertThat((List<?>) browser.executeScript(
                        "return performance.getEntriesByType('resource').map(entry => entry.name)"))
                .isNotEmpty()
                .allMatch(url -> url.toString().startsWith(A.url() + "/actuator/sluice"));
        Fleet.configure();
    }

    private WebElement card(String kind, String name) {
        return browser.findElement(By.cssSelector("#" + kind + " [data-name='" + name + "']"));
    }

    private static String text(SearchContext within, String selector) {
        return within.findElement(By.cssSelector(selector)).getText();
    }

    private static void click(SearchContext within, String label) {
        within.findElement(By.xpath(".//button[.='" + label + "']")).click();
    }

    /** Naming the driver keeps Selenium from downloading one. */
    private static ChromeDriver browser() {
        File driver = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, "chromedriver"))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("chromedriver is not on the PATH; bin/test --all installs it"));
        return new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(driver).build(),
                new ChromeOptions()
                        .addArguments(
                                "--headless",
                                "--no-sandbox",
                                "--disable-gpu",
                                "--disable-dev-shm-usage",
                                "--window-size=1280,1000")
                        .addArguments("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
    }
}
