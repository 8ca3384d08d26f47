package dev.sluice.pipeline;

/** Whether a call may run. */
public sealed interface Admission permits Permit, Refusal {}
