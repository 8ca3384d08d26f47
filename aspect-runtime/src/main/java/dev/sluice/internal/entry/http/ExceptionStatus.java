package dev.sluice.internal.entry.http;

import java.util.OptionalInt;

/** The application's handler for one exception. */
public interface ExceptionStatus {

    /** The status that it renders, which may take a call of it to find out; empty if only its response will show. */
    OptionalInt status();
}
