/**
 * Decides who is on the ring, where partitions live and who leads them. {@code Controller} and the
 * plans are pure: state and time go in, and writes come out. {@code ControllerRunner} commits those
 * writes on a thread of its own. Every broker runs one, and one of them is in control.
 */
@NullMarked
package dev.gyre.broker.controller;

import org.jspecify.annotations.NullMarked;
