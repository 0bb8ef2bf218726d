package dev.gyre.system.clients;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.GroupListener;
import java.util.List;

/** Notes what a member hears, and of how many partitions. */
class GroupRecorder implements GroupListener {
  private final List<String> heard;

  GroupRecorder(List<String> heard) {
    this.heard = heard;
  }

  @Override
  public void onGained(List<TopicPartition> partitions) {
    heard.add("gained " + partitions.size());
  }

  @Override
  public void onRevoked(List<TopicPartition> partitions) {
    heard.add("revoked " + partitions.size());
  }

  @Override
  public void onLost(List<TopicPartition> partitions) {
    heard.add("lost " + partitions.size());
  }
}
