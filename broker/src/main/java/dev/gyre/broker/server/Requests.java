package dev.gyre.broker.server;

import dev.gyre.broker.access.GuardedAdmin;
import dev.gyre.broker.access.Services;
import dev.gyre.broker.group.Contact;
import dev.gyre.broker.replica.AppendService;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.AddPartitions;
import dev.gyre.protocol.message.AlterSettings;
import dev.gyre.protocol.message.AlterTopic;
import dev.gyre.protocol.message.CatchUp;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.CreateTopic;
import dev.gyre.protocol.message.DeleteRecords;
import dev.gyre.protocol.message.DeleteTopic;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.FetchBrokers;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.FetchRing;
import dev.gyre.protocol.message.FetchSettings;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.FetchUser;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListTopics;
import dev.gyre.protocol.message.ListUsers;
import dev.gyre.protocol.message.PauseMoves;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.Rebalance;
import dev.gyre.protocol.message.Recover;
import dev.gyre.protocol.message.ReshapeTopic;
import dev.gyre.protocol.message.UserChange;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Answers one connection's requests by calling the services. Thread-safe, and it never blocks. */
final class Requests {
  private final Services services;
  private final Executor searchers;
  private final Contact contact;

  Requests(Services services, Executor searchers, Contact contact) {
    this.contact = contact;
    this.services = services;
    this.searchers = searchers;
  }

  void onClosed() {
    services.groups().onClosed(contact);
  }

  /** The payload has to stay valid until the reply is there. */
  CompletableFuture<? extends Control> answer(Control request, ByteBuf payload) {
    try {
      return request instanceof Produce produce ? produce(produce, payload) : answer(request);
    } catch (RuntimeException | Error e) {
      // Such as a codec that cannot load. Without an answer the request's memory would never be
      // freed.
      return CompletableFuture.failedFuture(e);
    }
  }

  private CompletableFuture<? extends Control> answer(Control request) {
    GuardedAdmin admin = services.admin();
    if (request instanceof Ping) {
      return CompletableFuture.completedFuture(new Done());
    } else if (request instanceof GroupRequest about) {
      return services.groups().answer(contact, about);
    } else if (request instanceof DeleteRecords delete) {
      checkCount(delete.starts());
      return services.writes().deleteBefore(delete.starts()).thenApply(DeleteRecords.Reply::new);
    } else if (request instanceof ListGroups list) {
      return services.groups().list(list);
    } else if (request instanceof ListTopics list) {
      return CompletableFuture.completedFuture(services.view().topicNames(list.knownDigest()));
    } else if (request instanceof ListOffsets list) {
      return listOffsets(list);
    } else if (request instanceof FetchMetadata fetch) {
      return admin.metadata(fetch);
    } else if (request instanceof FetchBrokers) {
      return CompletableFuture.completedFuture(services.view().brokers());
    } else if (request instanceof FetchEpochs fetch) {
      checkCount(fetch.topics());
      return CompletableFuture.completedFuture(
          new FetchEpochs.Reply(fetch.topics().stream().map(services.view()::epochSum).toList()));
    } else if (request instanceof FetchRing) {
      return CompletableFuture.completedFuture(services.view().ring());
    } else if (request instanceof FetchSettings) {
      return admin.settings().thenApply(FetchSettings.Reply::new);
    } else if (request instanceof AlterSettings alter) {
      return done(admin.alterSettings(alter.settings()));
    } else if (request instanceof CreateTopic create) {
      return done(
          admin.createTopic(
              create.name(), create.partitions(), create.replicas(), create.settings()));
    } else if (request instanceof AlterTopic alter) {
      return done(admin.alterTopic(alter.name(), alter.replicas(), alter.settings()));
    } else if (request instanceof AddPartitions add) {
      return done(admin.addPartitions(add.name(), add.total()));
    } else if (request instanceof ReshapeTopic order) {
      return done(admin.reshape(order.name(), order.id(), order.reshape()));
    } else if (request instanceof Recover recover) {
      return done(admin.recover(recover.topic(), recover.partitions()));
    } else if (request instanceof DeleteTopic delete) {
      return done(admin.deleteTopic(delete.name()));
    } else if (request instanceof PlanRebalance plan) {
      return admin.planRebalance(plan);
    } else if (request instanceof Rebalance order) {
      return done(admin.rebalance(order.change(), order.throttle()));
    } else if (request instanceof PauseMoves order) {
      return done(admin.pauseMoves(order.paused()));
    } else if (request instanceof FetchTraffic fetch) {
      return CompletableFuture.supplyAsync(() -> services.traffic().read(fetch), searchers);
    } else if (request instanceof UserChange change) {
      return services.users().change(change);
    } else if (request instanceof FetchUser fetch) {
      return CompletableFuture.completedFuture(services.users().describe(fetch.name()));
    } else if (request instanceof ListUsers list) {
      return CompletableFuture.completedFuture(services.users().list(list));
    } else if (request instanceof CatchUp) {
      return done(services.users().catchUp());
    } else if (request instanceof FetchMoves) {
      return admin.moves();
    } else if (request instanceof FetchCopies fetch) {
      checkCount(fetch.partitions());
      return CompletableFuture.supplyAsync(
          () -> services.reads().copies(fetch.partitions()), searchers);
    }
    throw invalid(request.getClass().getSimpleName() + " is not a request.");
  }

  private CompletableFuture<Produce.Reply> produce(Produce request, ByteBuf payload) {
    checkCount(request.parts());
    ByteBuffer batches = payload.nioBuffer();
    var writes = new ArrayList<AppendService.Write>(request.parts().size());
    int at = 0;
    for (Produce.Part part : request.parts()) {
      if (part.batchBytes() < 0 || part.batchBytes() > batches.limit() - at) {
        throw invalid("The request's batches run past its payload. Nothing was stored.");
      }
      writes.add(new AppendService.Write(part.partition(), batches.slice(at, part.batchBytes())));
      at += part.batchBytes();
    }
    if (at != batches.limit()) {
      throw invalid("The request's payload runs past its batches. Nothing was stored.");
    }
    return services.writes().append(writes).thenApply(Produce.Reply::new);
  }

  private CompletableFuture<ListOffsets.Reply> listOffsets(ListOffsets request) {
    checkCount(request.partitions());
    return services.reads().offsets(request, searchers).thenApply(ListOffsets.Reply::new);
  }

  private static CompletableFuture<Done> done(CompletableFuture<Void> change) {
    return change.thenApply(nothing -> new Done());
  }

  private static void checkCount(List<?> parts) {
    if (parts.size() > Limits.MAX_PARTS_PER_REQUEST) {
      throw invalid(
          "The request has %d parts, and the limit is %d."
              .formatted(parts.size(), Limits.MAX_PARTS_PER_REQUEST));
    }
  }

  private static GyreException invalid(String message) {
    return new GyreException(ErrorCode.INVALID_REQUEST, message);
  }
}
