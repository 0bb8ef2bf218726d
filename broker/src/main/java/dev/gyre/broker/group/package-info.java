/**
 * The logic of consumer groups, with no thread, clock, socket or file of its own. A {@code
 * Coordinator} serves one partition of the groups' topic in one leader epoch. Requests and ticks go
 * in, and its effects go out through {@code GroupLog} and {@code Contact}. A broker runs it on the
 * groups' thread, and the simulation on fakes.
 */
@NullMarked
package dev.gyre.broker.group;

import org.jspecify.annotations.NullMarked;
