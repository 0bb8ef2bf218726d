package dev.gyre.broker.cluster;

import dev.gyre.protocol.Address;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The broker that joins.
 *
 * @param lastStopped the incarnation that last stopped cleanly on its directory, if that is known
 * @param rack empty for none
 */
public record Self(
    int id,
    UUID directoryId,
    @Nullable UUID lastStopped,
    Address forClients,
    Address forPeers,
    @Nullable Address forKafka,
    String rack,
    double weight) {}
