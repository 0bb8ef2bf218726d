/** The hash ring, and the placement of partitions on it. Pure: no I/O and no threads. */
@NullMarked
package dev.gyre.ring;

import org.jspecify.annotations.NullMarked;
