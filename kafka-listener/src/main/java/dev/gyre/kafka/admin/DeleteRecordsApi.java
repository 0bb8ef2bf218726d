package dev.gyre.kafka.admin;

import dev.gyre.broker.access.GuardedView;
import dev.gyre.broker.access.Services;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Deletes records from the front of partitions that this broker leads. */
public record DeleteRecordsApi(Services services, Topics topics) {
  private static final long END = -1;

  private record Order(PartitionRef partition, long offset, DeleteRecordsPartitionResult result) {}

  public CompletableFuture<DeleteRecordsResponseData> delete(
      DeleteRecordsRequestData request, Call call) {
    // As in Kafka, the last word on a partition counts.
    Map<String, Map<Integer, Long>> wanted = new LinkedHashMap<>();
    for (DeleteRecordsTopic topic : request.topics()) {
      Map<Integer, Long> offsets = wanted.computeIfAbsent(topic.name(), name -> new TreeMap<>());
      topic.partitions().forEach(asked -> offsets.put(asked.partitionIndex(), asked.offset()));
    }
    var reply = new DeleteRecordsResponseData();
    List<Order> orders = new ArrayList<>();
    wanted.forEach((topic, offsets) -> reply.topics().add(admit(topic, offsets, orders)));
    return services
        .reads()
        .ends(orders.stream().map(Order::partition).toList(), ListOffsets.TRUE_END)
        .thenCompose(ends -> trim(orders, ends))
        .handle(
            (done, failure) -> {
              if (failure != null) {
                orders.forEach(order -> order.result.setErrorCode(Codes.of(failure)));
              }
              return reply;
            });
  }

  private DeleteRecordsTopicResult admit(
      String topic, Map<Integer, Long> offsets, List<Order> orders) {
    var results = new DeleteRecordsTopicResult().setName(topic);
    boolean onlyCompacts = onlyCompacts(topic);
    offsets.forEach(
        (index, offset) -> {
          var result =
              new DeleteRecordsPartitionResult().setPartitionIndex(index).setLowWatermark(-1);
          results.partitions().add(result);
          Optional<PartitionRef> partition = topics.lookUp(topic, index);
          if (partition.isEmpty()) {
            result.setErrorCode(topics.absenceOf(topic).code());
          } else if (onlyCompacts) {
            result.setErrorCode(Errors.POLICY_VIOLATION.code());
          } else {
            orders.add(new Order(partition.get(), offset, result));
          }
        });
    return results;
  }

  /**
   * Such a topic promises the latest value of every key, and Kafka's users count on the refusal.
   */
  private boolean onlyCompacts(String name) {
    GuardedView view = services.view();
    return view.topic(name)
        .map(topic -> Translation.policyOf(Translation.overrides(view.setupOf(topic))))
        .filter(List.of(Config.COMPACT)::equals)
        .isPresent();
  }

  private CompletableFuture<Void> trim(List<Order> orders, List<Outcome> ends) {
    List<Order> led = new ArrayList<>();
    List<PartitionOffset> starts = new ArrayList<>();
    for (int i = 0; i < orders.size(); i++) {
      Order order = orders.get(i);
      Outcome end = ends.get(i);
      if (end.failure() != null) {
        report(order, end);
      } else {
        led.add(order);
        starts.add(
            new PartitionOffset(
                order.partition, order.offset == END ? end.baseOffset() : order.offset));
      }
    }
    return services
        .writes()
        .deleteBefore(starts)
        .thenAccept(
            outcomes -> {
              for (int i = 0; i < led.size(); i++) {
                report(led.get(i), outcomes.get(i));
              }
            });
  }

  private static void report(Order order, Outcome outcome) {
    if (outcome.failure() == null) {
      order.result.setLowWatermark(outcome.baseOffset());
    } else {
      order.result.setErrorCode(Codes.of(outcome.failure().toException()));
    }
  }
}
