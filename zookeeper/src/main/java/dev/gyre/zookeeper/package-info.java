/**
 * The cluster's state in ZooKeeper, and an embedded server. Each kind of node has a store that
 * holds its path, its value and the writes that change it. {@code Session} commits writes, and
 * {@code StateMirror} reads everything into a {@code ClusterState}. Calls block the caller;
 * ZooKeeper's event thread only notes what changed.
 */
@NullMarked
package dev.gyre.zookeeper;

import org.jspecify.annotations.NullMarked;
