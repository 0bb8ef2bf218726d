/** The broker as a whole: it starts and stops the parts in the packages below. */
@NullMarked
package dev.gyre.broker;

import org.jspecify.annotations.NullMarked;
