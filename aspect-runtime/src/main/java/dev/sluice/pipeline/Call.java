package dev.sluice.pipeline;

import java.util.List;

/** All that the pipeline sees of a call. */
public record Call(List<?> arguments, Caller caller) {}
