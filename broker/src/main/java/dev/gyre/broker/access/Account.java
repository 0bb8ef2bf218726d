package dev.gyre.broker.access;

import dev.gyre.protocol.security.ScramVerifier;
import org.jspecify.annotations.Nullable;

/**
 * What a login needs to know of a user.
 *
 * @param caller who the connection is from, if the login succeeds
 * @param verifier null if the user logs in by certificate only
 */
public record Account(Caller caller, @Nullable ScramVerifier verifier) {}
