/** What operators see and do while the application runs. */
@NullMarked
package dev.sluice.control;

import org.jspecify.annotations.NullMarked;
