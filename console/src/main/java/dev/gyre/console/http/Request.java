package dev.gyre.console.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.access.Caller;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * A GET or HEAD request from someone who has passed the login.
 *
 * @param query the decoded parameters, which are the user's text
 * @param deadline when the answer is due
 */
public record Request(Caller caller, Map<String, List<String>> query, Deadline deadline) {
  /** The first value of a parameter. */
  public Optional<String> parameter(String name) {
    return query.getOrDefault(name, List.of()).stream().findFirst();
  }

  /** Waits until the deadline at most, and reports any failure as {@link GyreException}. */
  public <T> T await(Future<T> result) {
    try {
      return result.get(deadline.remainingNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      throw GyreException.from(e);
    } catch (TimeoutException e) {
      throw new GyreException(
          ErrorCode.TIMED_OUT,
          "The cluster did not answer within " + Deadline.format(deadline.timeout()) + ".",
          e);
    } catch (InterruptedException e) {
      throw GyreException.interrupted("the cluster", e);
    }
  }
}
