package dev.sluice.internal.engine.pipeline;

import java.util.List;

/** Whether a call may run. */
public sealed interface Admission permits Permit, Refusal {

    /** Where the call stands with each limit that the store answered for. */
    List<LimitStatus> limits();
}
