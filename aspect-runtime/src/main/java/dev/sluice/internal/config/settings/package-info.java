/** Parses and layers the settings from annotations, route filters and properties. */
@NullMarked
package dev.sluice.internal.config.settings;

import org.jspecify.annotations.NullMarked;
