package dev.sluice.autoconfigure;

/** A bean of this type says that gateway routes are guarded. */
public interface GatewayBridgeMarker {}
