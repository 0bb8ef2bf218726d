package dev.gyre.consumer;

import dev.gyre.client.net.Parts;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.Command;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.ReleasePartitions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The commits and releases that wait for the round before them to be answered. It holds one
 * bookmark for each claim, the latest. The polling thread adds, and the I/O thread takes.
 */
final class Outbox {
  // The most that each takes on the wire.
  private static final int PART_BYTES = 48;
  private static final int RANGE_BYTES = 20;
  private static final int ENVELOPE_BYTES = 2048;

  /** Requests to send one after another. No release comes before a commit. */
  record Round(Queue<Command> requests, CompletableFuture<Void> stored) {}

  private final String group;
  private final UUID member;
  private final Map<Claim, Bookmark> bookmarks = new LinkedHashMap<>();
  private final List<Claim> releases = new ArrayList<>();
  private CompletableFuture<Void> stored = new CompletableFuture<>();
  private boolean waiting;
  private boolean failed;

  Outbox(String group, UUID member) {
    this.group = group;
    this.member = member;
  }

  /** The future is that of the whole round. */
  synchronized CompletableFuture<Void> commit(Map<Claim, Bookmark> more) {
    bookmarks.putAll(more);
    waiting = true;
    return stored;
  }

  synchronized void release(Collection<Claim> claims) {
    releases.addAll(claims);
    waiting = true;
  }

  synchronized @Nullable Round take() {
    if (!waiting || failed) {
      return null;
    }
    var round = new Round(new ArrayDeque<>(), stored);
    addCommits(round.requests);
    for (List<Claim> some : Parts.split(List.copyOf(releases), Groups.MAX_PARTS)) {
      round.requests.add(new ReleasePartitions(group, member, some));
    }
    bookmarks.clear();
    releases.clear();
    stored = new CompletableFuture<>();
    waiting = false;
    return round;
  }

  /** Fails the commits that wait, and all later ones. */
  synchronized void fail(GyreException cause) {
    failed = true;
    stored.completeExceptionally(cause);
  }

  private void addCommits(Queue<Command> requests) {
    var parts = new ArrayList<CommitOffsets.Part>();
    int bytes = ENVELOPE_BYTES;
    for (Map.Entry<Claim, Bookmark> entry : bookmarks.entrySet()) {
      int partBytes = PART_BYTES + RANGE_BYTES * entry.getValue().finished().size();
      if (parts.size() == Groups.MAX_PARTS || bytes + partBytes > Limits.MAX_REQUEST_BYTES) {
        requests.add(new CommitOffsets(group, member, parts));
        parts = new ArrayList<>();
        bytes = ENVELOPE_BYTES;
      }
      parts.add(new CommitOffsets.Part(entry.getKey(), entry.getValue()));
      bytes += partBytes;
    }
    if (!parts.isEmpty()) {
      requests.add(new CommitOffsets(group, member, parts));
    }
  }
}
