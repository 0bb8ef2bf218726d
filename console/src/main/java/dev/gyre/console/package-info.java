/**
 * Puts a broker's HTTP port together from the server and the routes of the packages below. Its
 * methods are for the thread that starts and stops the broker.
 */
@NullMarked
package dev.gyre.console;

import org.jspecify.annotations.NullMarked;
