/** What operators see and do while the application runs. */
@NullMarked
package dev.sluice.internal.ops;

import org.jspecify.annotations.NullMarked;
