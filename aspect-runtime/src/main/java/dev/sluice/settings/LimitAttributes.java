package dev.sluice.settings;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Rate;
import java.util.List;

/** The settings of a limit. */
public final class LimitAttributes {

    public static final Attribute<String> NAME = new Attribute<>("name", Text::clean);
    public static final Attribute<Algorithm> ALGO = new Attribute<>("algo", text -> Text.choice(text, Algorithm.class));
    public static final Attribute<Rate> RATE = new Attribute<>("rate", Times::rate);
    public static final Attribute<Long> BURST = new Attribute<>("burst", text -> Text.whole(text, 1, Rate.MAX_COUNT));
    public static final Attribute<String> KEY = new Attribute<>("key", String::strip);

    /** These belong to the name, so its uses must agree on them. The rest belong to each use. */
    public static final List<Attribute<?>> OF_NAME = List.of(ALGO, RATE, BURST);

    public static final List<Attribute<?>> ALL = List.of(NAME, ALGO, RATE, BURST, KEY);

    private LimitAttributes() {}
}
