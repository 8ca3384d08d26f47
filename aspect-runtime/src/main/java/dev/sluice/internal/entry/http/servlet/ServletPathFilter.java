package dev.sluice.internal.entry.http.servlet;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.path.PathRule;
import dev.sluice.internal.config.path.PathRules;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.engine.pipeline.Settlement;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.http.servlet.ServletApi.Getter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a servlet request through the pipeline for the rules whose {@code paths} match it, at one stage. */
public record ServletPathFilter(
        Planner planner,
        CallAdmitter admitter,
        RejectionResponses rejections,
        ExceptionHandlerLookup exceptionHandlers,
        ServletCors cors) {

    private static final @Nullable Object[] NO_ARGUMENTS = {};

    void doFilter(PathStage stage, Object request, Object response, Object chain) throws Throwable {
        PathRules rules = planner.plan().pathRules();
        List<PathRule> matching = rules == null ? List.of() : matching(rules, request);
        if (matching.isEmpty() || !Getter.DISPATCHER_TYPE.text(request).equals("REQUEST")) {
            ServletApi.proceed(chain, request, response);
            return;
        }
        ServletRequestView view =
                new ServletRequestView(ServletApi.attributes(request, response), planner.settings(), exceptionHandlers);
        List<Guard<Call>> guards =
                view.isPreflight() ? List.of() : view.charges().take(matching, stage);
        followSignIn(stage, view, guards);
        if (!guards.isEmpty() && view.isCrossOrigin()) {
            // It is not yet known whether CORS allows the origin. If it does not, browsers ignore the header.
            ServletCors.exposeHeaders(response);
        }
        List<Settlement> calls = new ArrayList<>();
        for (Guard<Call> guard : guards) {
            Admission admission =
                    admitter.conclude(admitter.pipeline().begin(guard, new Call(NO_ARGUMENTS, view), true), view);
            if (admission instanceof Refusal refusal) {
                if (view.isCrossOrigin()) {
                    cors.addHeaders(request, response);
                }
                ServletFilters.send(rejections, refusal.exception(), response);
                return;
            }
            if (admission instanceof Permit permit && permit.needsOutcome()) {
                calls.add(HttpSettlement.start(permit, view, HttpSettlement.Role.PATH));
            }
        }
        ServletApi.proceed(chain, request, response);
        // The response's tracker settles the calls. It needs telling only if the response is still to come.
        if (!calls.isEmpty() && ServletApi.isAsyncStarted(request)) {
            calls.forEach(call -> call.returned(Outcomes.ofResult(null, 200), failure -> false));
        }
    }

    /** In {@code /shop/../shop/api}, dot segments leave the context path, and only the container knows where they lead. */
    private static List<PathRule> matching(PathRules rules, Object request) {
        String method = Getter.METHOD.text(request);
        String path = ServletApi.path(request);
        List<PathRule> matching = rules.matching(method, path);
        return path.contains("..") || path.contains("%2e") || path.contains("%2E")
                ? Stream.concat(matching.stream(), rules.matching(method, ServletApi.resolvedPath(request)).stream())
                        .toList()
                : matching;
    }

    private static void followSignIn(PathStage stage, ServletRequestView view, List<Guard<Call>> guards) {
        ResponseTracker tracker = view.response();
        if (tracker != null
                && stage == PathStage.BEFORE_SECURITY
                && !guards.isEmpty()
                && guards.get(0).needs().user()) {
            tracker.awaitSignIn();
        } else if (tracker != null && tracker.awaitsSignIn()) {
            Optional.ofNullable(view.user()).ifPresent(tracker::signedIn);
        }
    }
}
