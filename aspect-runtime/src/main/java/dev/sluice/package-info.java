/** What applications use beside the annotations. The other packages of the runtime are Sluice's own and may change. */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;
