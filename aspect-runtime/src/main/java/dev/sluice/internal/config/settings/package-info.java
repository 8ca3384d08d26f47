/** Settings as people write them, wherever they write them. */
@NullMarked
package dev.sluice.internal.config.settings;

import org.jspecify.annotations.NullMarked;
