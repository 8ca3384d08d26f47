package dev.sluice.internal.ops.actuator;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.CallRejectedException;
import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.internal.ops.OperatorActions;
import dev.sluice.internal.ops.RuleLookup;
import dev.sluice.internal.ops.StatusReport;
import dev.sluice.internal.store.Micros;
import java.security.Principal;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.lang.Nullable;

/** {@code /actuator/sluice}. Uses Spring's {@code Nullable}, which marks a parameter optional on every Boot line. */
@WebEndpoint(id = "sluice")
public class SluiceEndpoint {

    private static final String ROLE = "SLUICE_ADMIN";

    private final RuleLookup rules;
    private final Supplier<StatusReport> overview;

    public SluiceEndpoint(RuleLookup rules, Supplier<StatusReport> overview) {
        this.rules = rules;
        this.overview = overview;
    }

    @ReadOperation
    public StatusReport overview() {
        return overview.get();
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    public WebEndpointResponse<Resource> console(@Selector String page) {
        return page.equals("console")
                ? new WebEndpointResponse<>(new ClassPathResource("console.html", SluiceEndpoint.class))
                : new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }

    /** {@code limits/<name>?key=…}: reports what one key has left, without charging it. */
    @ReadOperation
    public WebEndpointResponse<Map<String, Object>> quota(
            @Selector String kind, @Selector String name, @Nullable String key, @Nullable String tier) {
        if (!kind.equals("limits")) {
            return error(404, "Ask for limits/<name>?key=<key>");
        }
        return respond(() -> {
            String known = rules.key(name, requireNonNullElse(key, ""));
            Limiter limiter = rules.limiter(name, known);
            Decision decision = (tier == null ? limiter : limiter.tier(tier)).peek(known);

            return Map.of(
                    "allowed",
                    decision.allowed(),
                    "remaining",
                    decision.remaining() == Long.MAX_VALUE ? "unlimited" : decision.remaining(),
                    "retryAfterSeconds",
                    decision.retryAfter().equals(CallRejectedException.NEVER)
                            ? "never"
                            : Micros.toSeconds(Micros.of(decision.retryAfter())));
        });
    }

    /** The parameters besides the selector make the actuator require JSON, which no cross-site form can send. */
    @WriteOperation
    public WebEndpointResponse<Map<String, Object>> write(
            SecurityContext security,
            @Selector String action,
            @Nullable String name,
            @Nullable String key,
            @Nullable String fingerprint,
            @Nullable String rate,
            @Nullable String burst,
            @Nullable String duration,
            @Nullable String tier) {
        Principal principal = security.getPrincipal();
        if (principal == null || !security.isUserInRole(ROLE)) {
            if (principal != null) {
                new OperatorActions(rules, principal.getName()).denied();
            }
            return error(403, "A write needs a signed-in user with the role " + ROLE);
        }
        WriteRequest write = new WriteRequest(name, key, fingerprint, rate, burst, duration, tier);
        return respond(() -> Map.of("done", write.execute(action, new OperatorActions(rules, principal.getName()))));
    }

    private static WebEndpointResponse<Map<String, Object>> respond(Supplier<Map<String, Object>> work) {
        try {
            return new WebEndpointResponse<>(work.get());
        } catch (IllegalArgumentException e) {
            return error(400, e.getMessage());
        } catch (IllegalStateException | CallRejectedException e) {
            return error(503, e.getMessage());
        }
    }

    private static WebEndpointResponse<Map<String, Object>> error(int status, @Nullable String message) {
        return new WebEndpointResponse<>(Map.of("error", String.valueOf(message)), status);
    }
}
