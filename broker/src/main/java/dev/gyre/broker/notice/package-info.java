/** Keeps the log readable whatever clients do. Everything is thread-safe. */
@NullMarked
package dev.gyre.broker.notice;

import org.jspecify.annotations.NullMarked;
