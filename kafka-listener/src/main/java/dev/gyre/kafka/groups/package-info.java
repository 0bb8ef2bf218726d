/**
 * The APIs of groups in the classic protocol, and of their offsets. Replies are built on the
 * groups' thread.
 */
@NullMarked
package dev.gyre.kafka.groups;

import org.jspecify.annotations.NullMarked;
