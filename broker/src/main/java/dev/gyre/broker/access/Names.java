package dev.gyre.broker.access;

import java.util.Collection;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The names that some exact names and some prefixes cover. A look-up takes logarithmic time. */
final class Names {
  private final Set<String> exact;

  /** None starts with another, so only the one that sorts just before a name can cover it. */
  private final NavigableSet<String> prefixes = new TreeSet<>();

  Names(Collection<String> exact, Collection<String> prefixes) {
    this.exact = Set.copyOf(exact);
    for (String prefix : new TreeSet<>(prefixes)) {
      if (!hasPrefixOf(prefix)) {
        this.prefixes.add(prefix);
      }
    }
  }

  boolean covers(String name) {
    return exact.contains(name) || hasPrefixOf(name);
  }

  private boolean hasPrefixOf(String name) {
    String nearest = prefixes.floor(name);
    return nearest != null && name.startsWith(nearest);
  }
}
