package dev.sluice.examples.shop;

import dev.sluice.Decision;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Price quotes are sold by the month. The limit's rates and its notify-at are in application.yml. */
@RestController
public class PlanController {

    public record Usage(String plan, long limit, long used, long remaining, long renewsInSeconds) {}

    private final Accounts accounts;
    private final Limiters limiters;

    PlanController(Accounts accounts, Limiters limiters) {
        this.accounts = accounts;
        this.limiters = limiters;
    }

    // A client can put anything in a header. Unless your own proxy sets it, use "user", the signed-in principal.
    @GetMapping("/api/quote")
    @RateLimited(
            name = "quotes",
            key = "#user",
            tier = "@accounts.of(#user).plan()",
            cycleStart = "@accounts.of(#user).billingDate()")
    public String quote(@RequestHeader("X-User-ID") String user) {
        return "42.00";
    }

    /** A peek takes no permit, so the page still works when the plan is used up. */
    @GetMapping("/api/usage")
    public Usage usage(@RequestHeader("X-User-ID") String user) {
        Accounts.Account account = accounts.of(user);
        Decision now = limiters.get("quotes")
                .tier(account.plan())
                .cycleStart(account.billingDate())
                .peek(user);
        return new Usage(
                account.plan(),
                now.limit(),
                now.used(),
                now.remaining(),
                now.resetAfter().toSeconds());
    }
}
