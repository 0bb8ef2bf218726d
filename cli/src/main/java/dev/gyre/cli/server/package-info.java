/**
 * The commands that run servers until they are told to stop. The main thread starts and closes
 * them.
 */
@NullMarked
package dev.gyre.cli.server;

import org.jspecify.annotations.NullMarked;
