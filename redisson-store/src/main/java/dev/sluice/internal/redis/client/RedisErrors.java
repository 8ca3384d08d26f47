package dev.sluice.internal.redis.client;

import java.security.cert.CertificateException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Tells a Redis that rejects this client, which no retry can fix, from a Redis that is unavailable. */
public final class RedisErrors {

    private record Rule(Pattern reply, String fix) {
        Rule(String reply, String fix) {
            this(Pattern.compile(reply), fix);
        }
    }

    private static final String TRUST = "check the certificates in the bundle that ssl.bundle names";

    private static final List<Rule> RULES = List.of(
            new Rule(
                    "^(NOAUTH|WRONGPASS|ERR (AUTH|Client sent AUTH|invalid (username|password)))",
                    "check the username and password, and any for Sentinel"),
            new Rule("sluice\\.redis\\.clock", "the script needs the time"),
            new Rule(
                    "^NOPERM|ACL failure in script|The user executing the script",
                    "grant the user the commands and keys that Sluice's docs/redis.md lists"),
            new Rule("^DENIED", "give Redis a password, or turn its protected mode off"),
            new Rule(
                    "^ERR (DB index|invalid DB index|SELECT is not allowed)",
                    "choose a database that it has, such as 0"),
            new Rule("^ERR Client names", "change client-name"),
            new Rule("^ERR This instance has cluster support disabled", "set host and port, not cluster.nodes"),
            new Rule("^MOVED", "it is one node of a cluster, so set cluster.nodes"),
            new Rule("^Master node is undefined", "set sentinel.master to a name that Sentinel monitors"),
            new Rule(
                    "^ERR unknown command",
                    "Sluice needs a server that runs scripts, and Sentinels only in sentinel.nodes"),
            new Rule("Received fatal alert: .*(certificate|unknown_ca|handshake_failure|protocol_version)", TRUST));

    private RedisErrors() {}

    /** Returns the cause and its fix, or empty if the failure may be an outage. */
    public static Optional<String> explain(Throwable failure) {
        return causes(failure)
                .flatMap(cause -> fix(cause).map(fix -> text(cause) + "; " + fix).stream())
                .findFirst();
    }

    public static String summary(Throwable failure) {
        return text(NestedExceptionUtils.getMostSpecificCause(failure));
    }

    /** The message without the whole command, which Redisson appends. */
    private static String text(Throwable cause) {
        String message = cause.getMessage();
        return message == null
                ? cause.getClass().getSimpleName()
                : message.split("(?i)\\.*( channel| command|, with args beginning with):", 2)[0];
    }

    private static Optional<String> fix(Throwable cause) {
        if (cause instanceof CertificateException) {
            return Optional.of(TRUST);
        }
        String text = text(cause);
        return RULES.stream()
                .filter(rule -> rule.reply.matcher(text).find())
                .map(Rule::fix)
                .findFirst();
    }

    /** Innermost first. Includes suppressed exceptions, where Redisson puts the failures of other nodes. */
    private static Stream<Throwable> causes(@Nullable Throwable failure) {
        return failure == null
                ? Stream.empty()
                : Stream.of(
                                causes(failure.getCause()),
                                Stream.of(failure),
                                Stream.of(failure.getSuppressed()).flatMap(RedisErrors::causes))
                        .flatMap(part -> part);
    }
}
