package dev.gyre.broker.cluster;

import java.util.UUID;

/** The broker that joins, with the address that it advertises. An empty rack means none. */
public record Self(int id, UUID directoryId, String host, int port, String rack, double weight) {}
