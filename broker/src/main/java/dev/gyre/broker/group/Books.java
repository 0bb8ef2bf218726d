package dev.gyre.broker.group;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import java.util.concurrent.CompletableFuture;

/**
 * The groups and their log together: a change shows at once, and is spoken of once it is committed.
 */
final class Books {
  final Roster roster;
  final Ledger ledger;
  Catalog catalog;

  /** For members that are gathering, and so are not in the roster yet. */
  private long keptWeight;

  Books(Roster roster, Ledger ledger, Catalog catalog) {
    this.roster = roster;
    this.ledger = ledger;
    this.catalog = catalog;
  }

  void write(Entry entry) {
    roster.apply(entry);
    ledger.add(entry);
  }

  <R> void answer(CompletableFuture<R> reply, R answer) {
    ledger.whenSettled(() -> reply.complete(answer), reply);
  }

  void refuse(CompletableFuture<?> reply, GyreException cause) {
    ledger.whenSettled(() -> reply.completeExceptionally(cause), reply);
  }

  /**
   * Whether this much more fits. The offsets of topics that are gone, and groups with neither
   * offsets nor members, make way for it, and only for that.
   */
  boolean makeRoom(long weight) {
    if (!hasRoom(weight)) {
      roster.all().stream()
          .flatMap(
              group -> group.places.values().stream().filter(place -> group.ownerOf(place) == null))
          .filter(place -> !catalog.byId().containsKey(place.partition().topicId()))
          .toList()
          .forEach(place -> write(place.at(null)));
      roster.all().stream()
          .filter(
              group ->
                  group.generation.number() > 0 && !group.isAssembled() && group.places.isEmpty())
          .toList()
          .forEach(group -> write(new Entry.Gathering(group.name, Generation.NONE)));
    }
    return hasRoom(weight);
  }

  /** Throws {@link GyreException} unless this much more fits. */
  void requireRoom(long weight) {
    if (!makeRoom(weight)) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "The groups that share this one's partition of %s take all of its %d MB, which is about %d offsets. Nothing was changed. Remove unused groups with `gyre group delete`."
              .formatted(
                  Groups.TOPIC, Roster.MAX_WEIGHT >> 20, Roster.MAX_WEIGHT / Entry.Place.WEIGHT));
    }
  }

  /** Keeps more room, or less. */
  void keepRoom(long weight) {
    keptWeight += weight;
  }

  private boolean hasRoom(long weight) {
    return weight <= 0 || roster.hasRoom(keptWeight + weight);
  }
}
