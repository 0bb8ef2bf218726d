/**
 * The entry point of the gyre command: it picks a subcommand, runs it on the main thread, and turns
 * its failure into a message and an exit code.
 */
@NullMarked
package dev.gyre.cli;

import org.jspecify.annotations.NullMarked;
