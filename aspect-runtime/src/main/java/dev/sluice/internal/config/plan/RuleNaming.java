package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.store.Rate;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.util.DigestUtils;

/** Names each use of a rule. An unnamed use is named after its entry point. */
public final class RuleNaming {

    /** Numbers unnamed limits by period first, so that reordering them or editing a count rarely renames one. */
    private static final Comparator<Source> UNNAMED_ORDER = Comparator.<Source, Long>comparing(
                    source -> source.get(LimitProperties.RATE).map(Rate::period).orElse(0L))
            .thenComparing(source -> textWithout(source, "rate", "burst"))
            .thenComparing(source -> textWithout(source));

    private RuleNaming() {}

    /** Each entry point's uses: the named ones in the order written, then the unnamed ones. */
    static List<RuleUse> uses(Map<GuardHolder, Declaration> holders, Function<Declaration, List<Source>> declared) {
        List<RuleUse> uses = new ArrayList<>();
        for (Map.Entry<GuardHolder, Declaration> each : holders.entrySet()) {
            GuardHolder holder = each.getKey();
            List<Source> unnamed = new ArrayList<>();
            for (Source source : declared.apply(each.getValue())) {
                source.get(Attribute.NAME)
                        .ifPresentOrElse(
                                name -> uses.add(new RuleUse(holder, source, name, true)), () -> unnamed.add(source));
            }
            unnamed.sort(UNNAMED_ORDER);
            for (int i = 0; i < unnamed.size(); i++) {
                uses.add(new RuleUse(holder, unnamed.get(i), numbered(holder.entryPoint.name(), i), false));
            }
        }
        Map<String, Long> derived = uses.stream()
                .filter(use -> !use.named())
                .collect(Collectors.groupingBy(RuleUse::id, Collectors.counting()));
        uses.replaceAll(use -> use.named()
                        || (derived.getOrDefault(use.id(), 0L) == 1
                                && !use.holder().entryPoint.hasBridgeMethod())
                ? use
                : withSuffix(use));
        return uses;
    }

    /** {@code name}, {@code name-2}, {@code name-3}. */
    static String numbered(String name, int index) {
        return index == 0 ? name : name + "-" + (index + 1);
    }

    /** Without the suffix, overloads, and classes with the same simple name, would share a quota. */
    private static RuleUse withSuffix(RuleUse use) {
        return new RuleUse(use.holder(), use.source(), suffixed(use.name(), use.holder().entryPoint), false);
    }

    /** Appends a hash of the entry point's identity to the name. */
    public static String suffixed(String name, EntryPoint entryPoint) {
        String hash = DigestUtils.md5DigestAsHex(entryPoint.identity().getBytes(StandardCharsets.UTF_8));
        return name + "-" + hash.substring(0, 8);
    }

    private static String textWithout(Source source, String... attributes) {
        Map<String, String> values = new TreeMap<>(source.values());
        values.keySet().removeAll(List.of(attributes));
        return values.toString();
    }
}
