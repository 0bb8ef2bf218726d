package dev.gyre.kafka.admin;

import static java.util.Objects.requireNonNullElse;

import dev.gyre.broker.access.GuardedView;
import dev.gyre.broker.access.Services;
import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.settings.Text;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsSynonym;
import org.apache.kafka.common.requests.DescribeConfigsResponse;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Describes the settings of topics and of this broker, in Kafka's terms. */
public record DescribeConfigsApi(Services services, Topics topics) {
  public CompletableFuture<DescribeConfigsResponseData> describe(
      DescribeConfigsRequestData request, Call call) {
    // Once each, or a short request could ask for a reply of any size.
    Map<Resource, DescribeConfigsResource> wanted = new LinkedHashMap<>();
    request
        .resources()
        .forEach(
            asked -> wanted.put(new Resource(asked.resourceType(), asked.resourceName()), asked));
    return topics
        .catchUp(wanted.keySet().stream().filter(Resource::isTopic).map(Resource::name).toList())
        .handleAsync(
            (known, failure) -> {
              var reply = new DescribeConfigsResponseData();
              wanted.forEach(
                  (resource, asked) -> {
                    var result =
                        new DescribeConfigsResult()
                            .setResourceType(resource.type())
                            .setResourceName(resource.name());
                    reply.results().add(result);
                    try {
                      Set<String> keys =
                          new HashSet<>(requireNonNullElse(asked.configurationKeys(), List.of()));
                      result.setConfigs(
                          settingsOf(resource, failure).stream()
                              .filter(config -> keys.isEmpty() || keys.contains(config.name()))
                              .map(config -> entry(config, resource, request.includeSynonyms()))
                              .toList());
                    } catch (GyreException refusal) {
                      Verdict verdict = Verdict.of(refusal);
                      result.setErrorCode(verdict.code()).setErrorMessage(verdict.message());
                    }
                  });
              return reply;
            },
            call.wire().channel().eventLoop());
  }

  private List<Described> settingsOf(Resource resource, @Nullable Throwable lookupFailure) {
    GuardedView view = services.view();
    String name = resource.name();
    if (resource.isBroker()
        && (name.isEmpty() || name.equals(Integer.toString(services.broker())))) {
      return Described.broker(view.settings());
    }
    if (!resource.isTopic()) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "Broker %d describes only topics' settings and its own.".formatted(services.broker()));
    }
    services.rights().requireSight(name);
    Optional<Topic> topic = view.topic(name);
    if (topic.isPresent()) {
      return Described.topic(view.setupOf(topic.get()), view.replicasOf(topic.get()));
    }
    if (!ClusterAdmin.isTopicName(name)) {
      throw new GyreException(
          ErrorCode.INVALID_TOPIC_NAME, Text.quote(name) + " is not a topic name.");
    }
    throw lookupFailure != null
        ? GyreException.from(lookupFailure)
        : new GyreException(ErrorCode.UNKNOWN_TOPIC, "There is no topic " + name + ".");
  }

  private static DescribeConfigsResourceResult entry(
      Described config, Resource resource, boolean withSynonyms) {
    var entry =
        new DescribeConfigsResourceResult()
            .setName(config.name())
            .setValue(config.value())
            .setReadOnly(!resource.isTopic())
            .setConfigSource(config.source().id())
            .setConfigType(DescribeConfigsResponse.ConfigType.valueOf(config.type().name()).id())
            .setDocumentation(null);
    if (withSynonyms) {
      entry.synonyms().add(synonym(config.name(), config.value(), config.source()));
      if (config.fallback() != null) {
        entry
            .synonyms()
            .add(synonym(config.name(), config.fallback(), ConfigSource.DEFAULT_CONFIG));
      }
    }
    return entry;
  }

  private static DescribeConfigsSynonym synonym(String name, String value, ConfigSource source) {
    return new DescribeConfigsSynonym().setName(name).setValue(value).setSource(source.id());
  }
}
