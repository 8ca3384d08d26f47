/** Spring Security, where an application has it. */
@NullMarked
package dev.sluice.security;

import org.jspecify.annotations.NullMarked;
