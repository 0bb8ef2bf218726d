/** The answers to probes and health checks. Any thread may ask for them. */
@NullMarked
package dev.gyre.console.health;

import org.jspecify.annotations.NullMarked;
