/**
 * What both ends of a secured connection need: TLS from PEM files, SCRAM-SHA-256, and secrets that
 * stay out of logs. A SCRAM exchange belongs to one connection's thread. All else is thread-safe.
 */
@NullMarked
package dev.gyre.protocol.security;

import org.jspecify.annotations.NullMarked;
