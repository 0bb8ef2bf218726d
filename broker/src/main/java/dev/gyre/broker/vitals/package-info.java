/**
 * What a broker counts and times as it works, by the batch or the request and never by the record.
 * Everything is thread-safe, and nothing blocks. Whoever publishes the figures reads them from
 * here.
 */
@NullMarked
package dev.gyre.broker.vitals;

import org.jspecify.annotations.NullMarked;
