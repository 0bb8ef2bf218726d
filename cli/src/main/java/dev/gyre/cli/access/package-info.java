/** The commands that manage users, their rights and their quotas. Each runs on its own thread. */
@NullMarked
package dev.gyre.cli.access;

import org.jspecify.annotations.NullMarked;
