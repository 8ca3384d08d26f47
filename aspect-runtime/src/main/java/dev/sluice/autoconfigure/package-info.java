/** Wires the runtime into a Spring Boot application. */
@NullMarked
package dev.sluice.autoconfigure;

import org.jspecify.annotations.NullMarked;
