/**
 * What all commands share: streams, signals, common options, tables and failures. All of it belongs
 * to the command's thread, except the request to stop.
 */
@NullMarked
package dev.gyre.cli.shell;

import org.jspecify.annotations.NullMarked;
