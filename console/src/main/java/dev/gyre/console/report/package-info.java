/**
 * What both the commands and the web console tell an operator: why a key has its owner, how even
 * the ring is, what moves amount to, and where traffic goes. Pure, so any thread may use it.
 */
@NullMarked
package dev.gyre.console.report;

import org.jspecify.annotations.NullMarked;
