/**
 * Runs a coordinator for each partition of the groups' topic that this broker leads. The groups'
 * thread owns them all, and a second thread reads their logs. {@code GroupService} knows nothing of
 * any wire protocol, and is thread-safe.
 */
@NullMarked
package dev.gyre.broker.coordination;

import org.jspecify.annotations.NullMarked;
