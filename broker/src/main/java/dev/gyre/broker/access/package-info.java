/**
 * Who may do what. A login ends in a {@link dev.gyre.broker.access.Caller}, for whom {@link
 * dev.gyre.broker.access.Access} opens the {@link dev.gyre.broker.access.Services}. A listener has
 * no other way to the broker, so it cannot forget a check, and can serve a new kind of request only
 * once that has a method, and with it a rule, here.
 *
 * <p>Everything is thread-safe. Changes of users arrive on the cluster's thread.
 */
@NullMarked
package dev.gyre.broker.access;

import org.jspecify.annotations.NullMarked;
