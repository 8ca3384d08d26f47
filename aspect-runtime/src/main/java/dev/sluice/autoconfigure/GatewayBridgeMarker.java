package dev.sluice.autoconfigure;

/** The gateway bridge declares a bean of this type, to show that gateway routes are guarded. */
public interface GatewayBridgeMarker {}
