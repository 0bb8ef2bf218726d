/**
 * The APIs that describe and change the cluster and its topics. Replies are built on whichever
 * thread completes the change.
 */
@NullMarked
package dev.gyre.kafka.admin;

import org.jspecify.annotations.NullMarked;
