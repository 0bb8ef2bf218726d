package dev.gyre.client.net;

import dev.gyre.protocol.Limits;
import java.util.ArrayList;
import java.util.List;

/** Keeps requests within the limit on their parts. */
public final class Parts {
  private Parts() {}

  /** One list for each request. */
  static <T> List<List<T>> split(List<T> parts) {
    return split(parts, Limits.MAX_PARTS_PER_REQUEST);
  }

  /** The same, for requests that have a limit of their own. */
  public static <T> List<List<T>> split(List<T> parts, int limit) {
    var requests = new ArrayList<List<T>>();
    for (int from = 0; from < parts.size(); from += limit) {
      requests.add(parts.subList(from, Math.min(parts.size(), from + limit)));
    }
    return requests;
  }
}
