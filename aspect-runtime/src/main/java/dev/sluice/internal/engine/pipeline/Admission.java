package dev.sluice.internal.engine.pipeline;

import java.util.List;

/** The decision on whether a call may run. */
public sealed interface Admission permits Permit, Refusal {

    /** The call's status under each limit for which the store returned a balance. */
    List<LimitStatus> limits();
}
