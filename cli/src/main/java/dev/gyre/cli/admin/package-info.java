/** The commands that manage and inspect a cluster. Each runs on the main thread. */
@NullMarked
package dev.gyre.cli.admin;

import org.jspecify.annotations.NullMarked;
