/** The file operations that durability rests on. They block, and any thread may call them. */
@NullMarked
package dev.gyre.broker.disk;

import org.jspecify.annotations.NullMarked;
