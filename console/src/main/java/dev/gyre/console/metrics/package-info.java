/**
 * A broker's metrics in Prometheus's format. Only timers and the JVM's meters live between scrapes.
 * All else is read when it is asked for, on the thread of the request, so no series outlives its
 * topic or group, and each caller gets only what it may see.
 */
@NullMarked
package dev.gyre.console.metrics;

import org.jspecify.annotations.NullMarked;
