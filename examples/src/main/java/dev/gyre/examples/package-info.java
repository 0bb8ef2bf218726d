/**
 * A shop that places orders, and a billing service that turns them into invoices. Each program does
 * its work on its main thread.
 */
@NullMarked
package dev.gyre.examples;

import org.jspecify.annotations.NullMarked;
