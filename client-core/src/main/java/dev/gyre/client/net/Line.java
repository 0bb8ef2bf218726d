package dev.gyre.client.net;

import dev.gyre.protocol.Address;

/** One of a client's connections to a broker, numbered from 0, whether or not it is open now. */
public record Line(Address address, int number) {}
