package dev.gyre.broker.access;

import dev.gyre.broker.replica.Valve;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Right;
import org.jspecify.annotations.Nullable;

/** Keeps one stream within its user's rights and quota. */
final class Tap implements Valve {
  private final Visit visit;
  private final String topic;
  private final Quota quota;
  private final Quota.Place place;
  private final Runnable review;

  Tap(Visit visit, String topic, Runnable onNews) {
    this.visit = visit;
    this.topic = topic;
    quota = visit.consumeQuota();
    place = quota.new Place(onNews);
    // Its own object, whatever the listener's notion of equality.
    review = () -> onNews.run();
    visit.addReview(review);
  }

  @Override
  public @Nullable GyreException refusal() {
    try {
      visit.rights().requireTopic(Right.READ, topic);
      return null;
    } catch (GyreException refusal) {
      return refusal;
    }
  }

  @Override
  public boolean isOpen() {
    return place.mayPass();
  }

  @Override
  public int portion(int wantedBytes) {
    return quota.portion(wantedBytes);
  }

  @Override
  public void onRead(int bytes) {
    place.pay(bytes);
  }

  @Override
  public void close() {
    visit.removeReview(review);
    place.leave();
  }
}
