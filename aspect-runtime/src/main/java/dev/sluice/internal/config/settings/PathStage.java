package dev.sluice.internal.config.settings;

/** Where among the filters a rule with {@code paths} applies, in order. */
public enum PathStage {
    BEFORE_SECURITY,
    AFTER_SECURITY
}
