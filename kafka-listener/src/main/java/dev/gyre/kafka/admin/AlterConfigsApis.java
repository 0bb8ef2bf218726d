package dev.gyre.kafka.admin;

import dev.gyre.broker.access.GuardedAdmin;
import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.broker.settings.Text;
import dev.gyre.kafka.wire.Call;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Changes topics' settings. Each topic's changes are made together or not at all. */
public record AlterConfigsApis(GuardedAdmin admin) {
  public CompletableFuture<AlterConfigsResponseData> replace(
      AlterConfigsRequestData request, Call call) {
    return Changes.make(
            call,
            request.resources(),
            resource -> new Resource(resource.resourceType(), resource.resourceName()),
            resource ->
                edit(
                    new Resource(resource.resourceType(), resource.resourceName()),
                    resource.configs().stream()
                        .map(config -> Change.set(config.name(), config.value()))
                        .toList(),
                    Change::replace,
                    request.validateOnly()),
            (resource, verdict) ->
                new AlterConfigsResponseData.AlterConfigsResourceResponse()
                    .setResourceType(resource.resourceType())
                    .setResourceName(resource.resourceName())
                    .setErrorCode(verdict.code())
                    .setErrorMessage(verdict.message()))
        .thenApply(new AlterConfigsResponseData()::setResponses);
  }

  public CompletableFuture<IncrementalAlterConfigsResponseData> alter(
      IncrementalAlterConfigsRequestData request, Call call) {
    return Changes.make(
            call,
            request.resources(),
            resource -> new Resource(resource.resourceType(), resource.resourceName()),
            resource ->
                edit(
                    new Resource(resource.resourceType(), resource.resourceName()),
                    resource.configs().stream().map(AlterConfigsApis::changeOf).toList(),
                    Change::alter,
                    request.validateOnly()),
            (resource, verdict) ->
                new IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse()
                    .setResourceType(resource.resourceType())
                    .setResourceName(resource.resourceName())
                    .setErrorCode(verdict.code())
                    .setErrorMessage(verdict.message()))
        .thenApply(new IncrementalAlterConfigsResponseData()::setResponses);
  }

  private CompletableFuture<Verdict> edit(
      Resource resource,
      List<Change> changes,
      BiFunction<TopicSetup, List<Change>, TopicSetup> how,
      boolean validateOnly) {
    Set<String> seen = new HashSet<>();
    for (Change change : changes) {
      if (!seen.add(change.name())) {
        return Verdict.refuse(
            Errors.INVALID_REQUEST, Text.quote(change.name()) + " is named more than once.");
      }
      if (change.value() == null && change.operation() != OpType.DELETE) {
        return Verdict.refuse(
            Errors.INVALID_REQUEST, Text.quote(change.name()) + " needs a value.");
      }
    }
    if (!resource.isTopic()) {
      return Verdict.refuse(
          Errors.INVALID_REQUEST,
          "Kafka's clients can alter only topics' settings. Change the cluster's with `gyre config set`.");
    }
    return Verdict.on(
            admin
                .rehearsing(validateOnly)
                .editTopic(resource.name(), setup -> how.apply(setup, changes)))
        .thenApply(Verdict::ofExistingTopic);
  }

  private static Change changeOf(IncrementalAlterConfigsRequestData.AlterableConfig config) {
    OpType operation = OpType.forId(config.configOperation());
    if (operation == null) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "There is no operation %d on a setting.".formatted(config.configOperation()));
    }
    return new Change(config.name(), operation, config.value());
  }
}
