package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Rule.SECOND;

import dev.sluice.internal.redis.simulation.Account.Charge;
import dev.sluice.internal.redis.simulation.History.Answer;
import dev.sluice.internal.redis.simulation.History.Ask;
import dev.sluice.internal.redis.simulation.History.Event;
import dev.sluice.internal.redis.simulation.History.Kind;
import dev.sluice.internal.redis.simulation.History.Notice;
import dev.sluice.internal.redis.simulation.History.Outage;
import dev.sluice.internal.redis.simulation.Network.Fault;
import dev.sluice.internal.redis.simulation.Rule.Numbers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** What must hold for every call of a history. It uses none of Sluice's code. */
final class Model {
    /** By this long after a call's answer, it has ended and its refund or strike has reached a sound Redis. */
    static final long SETTLED = SECOND / 10;

    /** A call is charged within this time of its start: the longest {@code maxWait}, and a slow Redis. */
    static final long LONGEST_LINE = 3 * SECOND;

    /** How long another instance's refund or reset may take to show. */
    private static final long STALE = SECOND + SETTLED;

    private static final long TWO_TIMEOUTS = SECOND / 2;
    private static final double ROUNDING = 1e-3;

    private final History history;
    private final int instances;
    private final boolean sharded;
    private final Slots slots;
    private final Map<List<Object>, Account> accounts = new HashMap<>();
    private final Map<Event, Boolean> hopeless = new HashMap<>();
    private final Map<List<Object>, Boolean> mayBlock = new HashMap<>();
    private final Map<List<Object>, Boolean> mustBlock = new HashMap<>();

    Model(History history, int instances, boolean sharded) {
        this.history = history;
        this.instances = instances;
        this.sharded = sharded;
        this.slots = new Slots(history, instances, sharded);
    }

    /** What is wrong with a call, if anything. */
    Optional<String> fault(Event call) {
        Outage outage = history.outage(call);
        if (call.answer == Answer.NONE || call.end - call.start > deadline(call, outage)) {
            return Optional.of("it was not answered by its deadline");
        }
        if (call.kind != Kind.CALL) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (call.answer) {
                    case ADMITTED ->
                        enforced(call)
                                .flatMap(account -> Stream.of(
                                        excess(account, call, outage),
                                        slots.excess(account, call),
                                        missedNotice(account, call, outage)))
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(null);
                    case OVER_LIMIT -> wrongRefusal(call, outage);
                    case UNAVAILABLE ->
                        outage != null
                                        && call.asks.keySet().stream()
                                                .anyMatch(rule -> !rule.shadow && rule.onFailure.equals("deny"))
                                ? null
                                : "it got a 503 without a cause";
                    default -> null;
                });
    }

    /** What is wrong with a report of a threshold, if anything. */
    Optional<String> fault(Notice notice, Rule rule) {
        Account account = account(rule, notice.key());
        // A fixed window is read just before the report. Any other is read when the call is charged.
        long lag = history.outage(span(notice.time() - SECOND, notice.time())) == null ? SETTLED : SECOND;
        Event reading = span(notice.time() - lag - (rule.isFixed() ? 0 : 2 * LONGEST_LINE), notice.time());
        List<Charge> charges = possible(account, reading);
        if (notice.percent() != rule.notifyAt
                || account.events.stream()
                        .filter(event -> event.start <= notice.time())
                        .map(event -> account.ask(event).numbers())
                        .distinct()
                        .noneMatch(numbers -> Math.ceil(account.most(charges, numbers, reading.start))
                                >= threshold(rule, numbers.count()))) {
            return Optional.of("it was reported before the usage reached it");
        }
        long period = rule.plain.period();
        return rule.isFixed()
                        && notices(account)
                                        .filter(other -> other.time() >= notice.time()
                                                && account.window(other.time(), period)
                                                        == account.window(reading.start, period))
                                        .count()
                                > 1
                ? Optional.of("it was reported twice in one window")
                : Optional.empty();
    }

    /** A fixed window that stays at its threshold is reported soon, or soon after the outage. */
    private String missedNotice(Account account, Event call, Outage outage) {
        Rule rule = account.rule;
        Event soon = span(call.start, latest(call) + LONGEST_LINE);
        if (rule.notifyAt == 0
                || !rule.isFixed()
                || !isCertain(account, call)
                || history.outages.stream()
                        .anyMatch(other -> other.start() <= soon.end
                                && (other.losesReplies()
                                        || (!other.equals(outage) && other.recovered() >= soon.start)))) {
            return null;
        }
        Numbers numbers = account.ask(call).numbers();
        // After an outage the key is looked at once, with the numbers of its last call.
        long count = account.events.stream()
                .filter(other -> other.start <= soon.end && latest(other) + LONGEST_LINE >= call.start)
                .mapToLong(other -> account.ask(other).numbers().count())
                .max()
                .orElseThrow();
        double used = account.least(
                certain(account, soon, other -> other == call || other.end < call.start, other -> 1),
                numbers,
                soon.start,
                soon.end);
        long window = account.window(call.start, numbers.period());
        return used >= threshold(rule, count)
                        && notices(account)
                                .noneMatch(notice -> notice.time() <= soon.end
                                        && account.window(notice.time(), numbers.period()) == window)
                ? "nobody reported that " + used + " of " + rule.name + " were in use"
                : null;
    }

    private static long threshold(Rule rule, long count) {
        return (count * rule.notifyAt + 99) / 100;
    }

    private Stream<Notice> notices(Account account) {
        return history.notices.stream()
                .filter(notice ->
                        notice.limit().equals(account.rule.name) && notice.key().equals(account.key));
    }

    /** An event that asks for nothing, to find what is in use between two times. */
    private static Event span(long start, long end) {
        Event event = new Event();
        event.start = start;
        event.end = end;
        return event;
    }

    private long deadline(Event call, Outage outage) {
        long waits =
                enforced(call).mapToLong(account -> account.rule.maxWait).max().orElse(0);
        long turn = enforced(call)
                .filter(account -> account.rule.isLeaky() && account.rule.maxWait == 0)
                .mapToLong(account -> account.ask(call).numbers().period())
                .max()
                .orElse(0);
        boolean shadows = call.asks.keySet().stream().anyMatch(rule -> rule.shadow);
        // The store is asked once more for shadows, and after a reset.
        long store = outage == null ? SETTLED : TWO_TIMEOUTS * (shadows || call.kind == Kind.RESET ? 2 : 1);
        return waits + turn + store;
    }

    private String excess(Account account, Event call, Outage outage) {
        Ask ask = account.ask(call);
        // Of calls that overlap, any may have been charged last.
        long capacity = account.events.stream()
                .filter(other -> other.start <= call.end && other.end >= call.start)
                .mapToLong(other -> other.kind == Kind.ADJUST
                        ? Long.MAX_VALUE / 2
                        : account.ask(other).numbers().count())
                .max()
                .orElseThrow();
        if (outage == null) {
            if (isCertainlyBlocked(account, call)) {
                return "it was admitted though blocked by " + account.rule.name;
            }
            double used = account.least(
                    certain(account, call, other -> other.end <= call.end && other != call, other -> 1),
                    ask.numbers(),
                    call.start,
                    call.end);
            boolean alone = call.end - call.start <= 0 || !account.isLowered(call);
            double own = account.least(
                    List.of(charge(account, call, account.ask(call).cost())), ask.numbers(), call.start, call.end);
            return alone && used + own > capacity + ROUNDING
                    ? "it was admitted with " + used + " in use of " + account.rule.name
                    : null;
        }
        if (!account.rule.onFailure.equals("local") || isLost(call) || account.isLowered(call)) {
            return null;
        }
        // An instance goes on from what it knew, and takes its share of the rest.
        int weight = account.rule.blockFor > 0 ? 1 : instances;
        Predicate<Event> local =
                other -> outage.fault() != Fault.SLOW && other.start > outage.start() && other.end < outage.mended();
        Predicate<Event> known = other -> other.instance == call.instance
                && other.end < call.start
                && (local.test(other) || ask.numbers().period() > 60 * SECOND);
        double used = account.least(
                certain(account, call, known, other -> local.test(other) && local.test(call) ? weight : 1),
                ask.numbers(),
                call.start,
                call.end);
        return used + ask.cost() > capacity + ROUNDING
                ? "it was admitted beyond its instance's share of " + account.rule.name + ", with " + used
                : null;
    }

    private String wrongRefusal(Event call, Outage outage) {
        if (enforced(call)
                .noneMatch(account -> mayRefuse(account, call, call.start) || slots.mayRefuse(account, call))) {
            return "it was refused though it fits";
        }
        // Behind an open breaker there is nothing to wait for.
        if (outage == null
                && !call.breakerWasOpen
                && enforced(call).noneMatch(account -> mayStopWaiting(account, call))) {
            return "it did not wait for the calls in progress";
        }
        if (call.retryAfter == Long.MAX_VALUE) {
            return enforced(call)
                            .anyMatch(account -> account.ask(call).cost()
                                    > account.ask(call).numbers().count())
                    ? null
                    : "it was told never to retry";
        }
        long retry = call.start + call.retryAfter - STALE;
        if (retry > call.start && enforced(call).noneMatch(account -> mayRefuse(account, call, retry))) {
            return "it was told to wait for too long";
        }
        long due = call.end + call.retryAfter + 1000;
        return outage == null
                        && enforced(call)
                                .anyMatch(account -> mustRefuse(account, call, other -> isKnown(other, call), due, due))
                ? "it was told to retry too soon"
                : null;
    }

    /** A call that only slots or unsettled charges stand in the way of waits almost until its deadline. */
    private boolean mayStopWaiting(Account account, Event call) {
        if (call.end + SETTLED >= call.start + account.rule.maxWait) {
            return mayRefuse(account, call, call.start) || slots.mayRefuse(account, call);
        }
        return mayRefuse(account, call, call.start, possible(account, call, false));
    }

    /** An instance refuses from memory for a second, and from what the front of a line was told. */
    private boolean isKnown(Event other, Event call) {
        boolean waits = call.asks.keySet().stream().anyMatch(rule -> rule.maxWait > 0);
        return latest(other) + (waits ? LONGEST_LINE + STALE : other.instance == call.instance ? 0 : STALE)
                < call.start;
    }

    /** Whether these earlier charges leave no room for a call between these times. */
    private boolean mustRefuse(Account account, Event call, Predicate<Event> earlier, long from, long to) {
        Ask ask = account.ask(call);
        double used = account.least(certain(account, call, earlier, other -> 1), ask.numbers(), from, to);
        return used + ask.cost() > ask.numbers().count() + ROUNDING;
    }

    private boolean mayRefuse(Account account, Event call, long at) {
        return account.rule.rated && mayRefuse(account, call, at, possible(account, call));
    }

    private boolean mayRefuse(Account account, Event call, long at, List<Charge> charges) {
        Ask ask = account.ask(call);
        Rule rule = account.rule;
        double used = account.most(charges, ask.numbers(), at);
        boolean lateTurn = rule.isLeaky()
                && rule.maxWait > 0
                && used / account.slowest() >= rule.maxWait - (call.end - call.start);
        return used + ask.cost() > ask.numbers().count() - ROUNDING + (rule.isBucket() ? 0 : 2 * ROUNDING)
                || lateTurn
                || mayBeBlocked(account, call, at);
    }

    private boolean isCertainlyBlocked(Account account, Event call) {
        return account.rule.blockFor > 0
                && account.events.stream()
                        .anyMatch(strike -> strike.end + 2 * SETTLED < call.start
                                && strike.start + account.rule.blockFor > call.end
                                && isCertain(account, strike)
                                && !mayBeReset(account, strike, call)
                                && mustBlock.computeIfAbsent(
                                        List.of(account, strike), any -> mustBlock(account, strike)));
    }

    private boolean mustBlock(Account account, Event strike) {
        Ask ask = account.ask(strike);
        Outage outage = history.outage(strike);
        Predicate<Event> before = other -> other == strike
                || (other.end + SETTLED < strike.start
                        && (outage == null
                                || (other.instance == strike.instance
                                        && outage.equals(history.outage(other))
                                        && outage.fault() == Fault.AWAY
                                        && strike.end < outage.mended())));
        double used = account.least(
                certain(account, strike, before, other -> 1), ask.numbers(), strike.start, strike.end + SETTLED);
        return used > ask.numbers().count() - 1 + ROUNDING;
    }

    private boolean mayBeBlocked(Account account, Event call, long at) {
        return account.rule.blockFor > 0
                && account.events.stream()
                        .anyMatch(strike -> strike.start <= call.end
                                && strike != call
                                && latest(strike) + SETTLED + account.rule.blockFor >= at
                                && !isCertainlyReset(account, strike, call)
                                && (strike.answer == Answer.ADMITTED
                                        ? strike.kind != Kind.RESET && !account.isRefunded(strike)
                                        : isLost(strike))
                                && mayBlock.computeIfAbsent(
                                        List.of(account, strike),
                                        any -> account.most(
                                                                possible(account, strike),
                                                                account.ask(strike)
                                                                        .numbers(),
                                                                strike.start)
                                                        + account.ask(strike).cost()
                                                > account.ask(strike).numbers().count() - 1));
    }

    /** The charges that are certain to stand when a call is decided. */
    private List<Charge> certain(Account account, Event call, Predicate<Event> which, ToIntFunction<Event> weight) {
        return account.events.stream()
                .filter(which)
                .filter(other -> isCertain(account, other) && !mayBeReset(account, other, call))
                .filter(other -> !mayLoseToARefund(account, other))
                .map(other -> charge(account, other, account.kept(other) * weight.applyAsInt(other)))
                .toList();
    }

    /** In a log that merges, the refund of a charge from before a reset may free one made just after. */
    private boolean mayLoseToARefund(Account account, Event charge) {
        return account.rule.givesBack()
                && account.merges()
                && account.resets()
                        .anyMatch(reset -> charge.end >= reset.start && charge.start <= latest(reset) + LONGEST_LINE);
    }

    private boolean isCertain(Account account, Event event) {
        return event.answer == Answer.ADMITTED
                && event.kind != Kind.RESET
                && !account.isRefunded(event)
                && !isLost(event)
                && (history.outage(event) == null || !account.rule.onFailure.equals("allow"));
    }

    /** The charges that may stand when a call is decided, or that it may have to wait behind. */
    private List<Charge> possible(Account account, Event call) {
        return possible(account, call, true);
    }

    /** @param unsettled whether to count the permits that admitted calls are about to get back */
    private List<Charge> possible(Account account, Event call, boolean unsettled) {
        Outage outage = history.outage(call);
        long until = outage == null ? call.end + SETTLED : latest(call);
        int weight = outage == null || account.rule.blockFor > 0 ? 1 : instances;
        return account.events.stream()
                .filter(other -> other.start <= until
                        && (other != call || isLost(call))
                        && other.kind != Kind.RESET
                        && !isCertainlyReset(account, other, call))
                .map(other -> charge(
                        account,
                        other,
                        mayStand(account, other, call, unsettled) * (history.outage(other) == null ? 1 : weight)))
                .filter(charge -> charge.permits() > 0)
                .toList();
    }

    /** The most of another event's permits that a call may find. */
    private long mayStand(Account account, Event other, Event call, boolean unsettled) {
        boolean admitted = other.answer == Answer.ADMITTED;
        if (isLost(other) || (admitted && !account.isLowered(other))) {
            return account.ask(other).cost();
        }
        boolean recent = other.end + STALE >= call.start && (unsettled || !admitted);
        boolean waited = other.end > other.start && other.asks.keySet().stream().anyMatch(rule -> rule.maxWait > 0);
        boolean refunded = switch (other.answer) {
            case ADMITTED -> true;
            case BREAKER_OPEN -> !other.breakerWasOpen;
            default -> sharded && (history.outage(other) != null || !isHopeless(other));
        };
        // A bucket may keep part of a refunded charge, and an outage may not know of the refund.
        // So may a log in which a larger quota merged it with the next charge.
        boolean merged = account.ask(other).numbers().count() <= 100 && account.merges();
        boolean whole = (refunded
                        && (recent
                                || merged
                                || account.rule.isBucket()
                                || history.outage(other) != null
                                || history.outage(call) != null))
                || (waited && other.end >= call.start);
        return whole ? account.ask(other).cost() : admitted ? account.kept(other) : 0;
    }

    /** Whether it had no chance from its start, and so cannot have held a permit even for a moment. */
    private boolean isHopeless(Event call) {
        return hopeless.computeIfAbsent(
                call,
                any -> enforced(call)
                        .anyMatch(account ->
                                mustRefuse(account, call, other -> other.end < call.start, call.start, call.end)));
    }

    private Charge charge(Account account, Event event, long permits) {
        Ask ask = account.ask(event);
        // In an outage a refund frees the newest permit, not its own.
        long early = history.outages.isEmpty() || !account.rule.givesBack() ? 0 : LONGEST_LINE;
        return new Charge(
                event.start - (history.outage(event) == null ? 0 : early),
                latest(event),
                (double) permits,
                ask.numbers().period());
    }

    /** When an event has reached the store at the latest. */
    private long latest(Event event) {
        Outage outage = history.outage(event);
        return outage == null ? event.end : Math.max(event.end, outage.recovered());
    }

    /** Whether Redis may have run it, and its reply not come in time. Such a call is not written back. */
    private boolean isLost(Event event) {
        Outage outage = history.outage(event);
        return outage != null && event.end > event.start && outage.losesReplies();
    }

    private boolean mayBeReset(Account account, Event charge, Event call) {
        // An instance also forgets what it knew of the key when it hears of the reset.
        long news = history.outage(call) == null ? 0 : STALE;
        return account.resets()
                .anyMatch(reset -> reset.start <= call.end + SETTLED && latest(reset) + news >= charge.start);
    }

    private boolean isCertainlyReset(Account account, Event charge, Event call) {
        return account.resets()
                .anyMatch(reset -> history.outage(reset) == null
                        && latest(charge) + 2 * SETTLED < reset.start
                        && reset.end + STALE < call.start
                        && history.outages.stream()
                                .noneMatch(outage -> outage.start() > reset.start && outage.start() < reset.end + STALE)
                        && (account.rule.isBucket()
                                || account.ask(reset).numbers().period()
                                        == account.ask(charge).numbers().period()));
    }

    private Stream<Account> enforced(Event call) {
        return call.asks.entrySet().stream()
                .filter(ask -> !ask.getKey().shadow)
                .map(ask -> account(ask.getKey(), ask.getValue().key()));
    }

    private Account account(Rule rule, String key) {
        return accounts.computeIfAbsent(List.of(rule, key), any -> new Account(rule, key, history, instances));
    }
}
