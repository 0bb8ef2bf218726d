package dev.gyre.zookeeper;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * An ensemble as one of its servers sees it.
 *
 * @param id which of the peers this server is
 * @param peers every server, this one included, and the same on each
 */
public record Ensemble(int id, List<EnsemblePeer> peers) {
  public Ensemble {
    Set<Integer> ids = new HashSet<>();
    for (EnsemblePeer peer : peers) {
      if (!ids.add(peer.id())) {
        throw new IllegalArgumentException("The peers name id " + peer.id() + " twice.");
      }
    }
    if (!ids.contains(id) || ids.size() < 2) {
      throw new IllegalArgumentException(
          "The peers must name this server, id " + id + ", and at least one other.");
    }
  }

  public EnsemblePeer own() {
    return peers.stream().filter(peer -> peer.id() == id).findFirst().orElseThrow();
  }
}
