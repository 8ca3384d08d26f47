package dev.sluice.internal.gateway.tokens;

/**
 * The tokens that a call has used.
 *
 * @param isFinal whether the upstream reported these figures as its last; if not, they are partly estimates
 */
record Usage(long input, long output, long total, boolean isFinal) {

    static final Usage NONE = new Usage(0, 0, 0, true);
}
