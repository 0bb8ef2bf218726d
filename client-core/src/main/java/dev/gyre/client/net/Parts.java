package dev.gyre.client.net;

import dev.gyre.protocol.Limits;
import java.util.ArrayList;
import java.util.List;

/** Keeps requests within the limit on their parts. */
final class Parts {
  private Parts() {}

  /** One list for each request. */
  static <T> List<List<T>> split(List<T> parts) {
    var requests = new ArrayList<List<T>>();
    for (int from = 0; from < parts.size(); from += Limits.MAX_PARTS_PER_REQUEST) {
      requests.add(
          parts.subList(from, Math.min(parts.size(), from + Limits.MAX_PARTS_PER_REQUEST)));
    }
    return requests;
  }
}
