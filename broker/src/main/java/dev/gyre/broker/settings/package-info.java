/**
 * The settings of brokers, topics and the cluster. Each setting describes itself, and the reference
 * page is generated from those descriptions. Everything here is immutable and safe on any thread.
 */
@NullMarked
package dev.gyre.broker.settings;

import org.jspecify.annotations.NullMarked;
