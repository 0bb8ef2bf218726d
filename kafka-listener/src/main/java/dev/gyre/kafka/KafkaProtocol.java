package dev.gyre.kafka;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Caller;
import dev.gyre.broker.access.Services;
import dev.gyre.broker.server.Protocol;
import dev.gyre.broker.server.Wire;
import dev.gyre.kafka.admin.AlterConfigsApis;
import dev.gyre.kafka.admin.CreatePartitionsApi;
import dev.gyre.kafka.admin.DeleteRecordsApi;
import dev.gyre.kafka.admin.DescribeClusterApi;
import dev.gyre.kafka.admin.DescribeConfigsApi;
import dev.gyre.kafka.admin.LoginApi;
import dev.gyre.kafka.admin.MetadataApi;
import dev.gyre.kafka.admin.TopicApis;
import dev.gyre.kafka.groups.CommitApis;
import dev.gyre.kafka.groups.GroupApis;
import dev.gyre.kafka.groups.MemberApis;
import dev.gyre.kafka.groups.OffsetFetchApi;
import dev.gyre.kafka.records.FetchApi;
import dev.gyre.kafka.records.OffsetApis;
import dev.gyre.kafka.records.ProduceApi;
import dev.gyre.kafka.wire.Apis;
import dev.gyre.kafka.wire.Brokers;
import dev.gyre.kafka.wire.Conversation;
import dev.gyre.kafka.wire.Notices;
import dev.gyre.kafka.wire.Reception;
import dev.gyre.kafka.wire.Topics;
import io.netty.channel.Channel;
import java.time.InstantSource;
import java.util.function.Function;
import javax.net.ssl.SSLSession;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;

/** Serves Kafka's clients. The table here is all that is advertised. */
public final class KafkaProtocol implements Protocol {

  private final InstantSource clock;
  private final Notices notices = new Notices();

  public KafkaProtocol() {
    this(InstantSource.system());
  }

  /** The clock dates producers' ids. */
  public KafkaProtocol(InstantSource clock) {
    this.clock = clock;
  }

  @Override
  public void serve(Wire wire, Access access) {
    Channel channel = wire.channel();
    Function<Caller, Apis> tables = caller -> tableOf(wire.servicesFor(caller, access), channel);
    SSLSession session = wire.tls().orElse(null);
    channel
        .pipeline()
        .addLast(
            wire.admission().reader(),
            session == null
                ? new Conversation(wire, tables.apply(Caller.ANYONE), "")
                : new Reception(
                    wire,
                    session,
                    access.logins(),
                    tableOf(access.servicesFor(Caller.ANYONE), channel),
                    tables));
  }

  /** Each connection has its own, because the services are those of its caller. */
  private Apis tableOf(Services services, Channel channel) {
    var topics = new Topics(services, notices);
    var writes = new ProduceApi(services, topics, clock);
    var fetches = new FetchApi(services.reads(), topics);
    channel.closeFuture().addListener(closed -> fetches.close());
    var apis = new Apis();
    var brokers = new Brokers(services);
    var positions = new OffsetApis(services, topics);
    var members = new MemberApis(services.assemblies(), notices);
    var offsets = new CommitApis(services.assemblies(), topics, notices);
    var groups = new GroupApis(services, brokers, topics);

    // librdkafka turns compression and groups off unless old versions are on offer.
    apis.add(ProduceRequestData.class, 0, 11, writes::produce);
    apis.add(
        InitProducerIdRequestData.class, 0, 4, (request, call) -> writes.initProducerId(request));
    apis.add(FetchRequestData.class, 4, 12, fetches::fetch);
    apis.add(ListOffsetsRequestData.class, 1, 6, positions::listOffsets);
    apis.add(OffsetForLeaderEpochRequestData.class, 2, 4, positions::endOfEpoch);
    apis.add(
        MetadataRequestData.class, 0, 12, new MetadataApi(services, brokers, topics)::metadata);
    var login = new LoginApi(notices);
    apis.add(SaslHandshakeRequestData.class, 0, 1, login::handshake);
    apis.add(SaslAuthenticateRequestData.class, 0, 2, login::authenticate);

    apis.add(FindCoordinatorRequestData.class, 0, 4, groups::findCoordinator);
    apis.add(JoinGroupRequestData.class, 0, 9, members::join);
    apis.add(SyncGroupRequestData.class, 0, 5, members::sync);
    apis.add(HeartbeatRequestData.class, 0, 4, members::heartbeat);
    apis.add(LeaveGroupRequestData.class, 0, 5, members::leave);
    apis.add(OffsetCommitRequestData.class, 2, 9, offsets::commit);
    apis.add(
        OffsetFetchRequestData.class,
        1,
        9,
        new OffsetFetchApi(services.assemblies(), topics)::fetch);
    apis.add(OffsetDeleteRequestData.class, 0, 0, offsets::delete);
    apis.add(ListGroupsRequestData.class, 0, 5, groups::list);
    apis.add(DescribeGroupsRequestData.class, 0, 6, groups::describe);
    apis.add(DeleteGroupsRequestData.class, 0, 2, groups::delete);

    var lifecycle = new TopicApis(services);
    var alterations = new AlterConfigsApis(services.admin());
    apis.add(CreateTopicsRequestData.class, 2, 7, lifecycle::create);
    apis.add(DeleteTopicsRequestData.class, 1, 6, lifecycle::delete);
    apis.add(
        CreatePartitionsRequestData.class, 0, 3, new CreatePartitionsApi(services, topics)::create);
    apis.add(
        DescribeConfigsRequestData.class, 1, 4, new DescribeConfigsApi(services, topics)::describe);
    apis.add(AlterConfigsRequestData.class, 0, 2, alterations::replace);
    apis.add(IncrementalAlterConfigsRequestData.class, 0, 1, alterations::alter);
    apis.add(DeleteRecordsRequestData.class, 0, 2, new DeleteRecordsApi(services, topics)::delete);
    apis.add(DescribeClusterRequestData.class, 0, 2, new DescribeClusterApi(brokers)::describe);
    return apis;
  }
}
