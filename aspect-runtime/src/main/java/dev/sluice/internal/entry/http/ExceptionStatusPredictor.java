package dev.sluice.internal.entry.http;

import java.util.OptionalInt;

/** Predicts the status that the application's exception handler will give one exception. */
public interface ExceptionStatusPredictor {

    /** May call the exception handler to find out. Empty if only the real response will show the status. */
    OptionalInt status();
}
