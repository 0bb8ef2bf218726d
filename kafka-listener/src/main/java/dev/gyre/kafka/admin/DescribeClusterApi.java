package dev.gyre.kafka.admin;

import dev.gyre.kafka.wire.Brokers;
import dev.gyre.kafka.wire.Call;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.EndpointType;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;
import org.apache.kafka.common.protocol.Errors;

/** Lists the live brokers. */
public record DescribeClusterApi(Brokers brokers) {
  public CompletableFuture<DescribeClusterResponseData> describe(
      DescribeClusterRequestData request, Call call) {
    var reply = new DescribeClusterResponseData();
    EndpointType wanted = EndpointType.fromId(request.endpointType());
    if (wanted != EndpointType.BROKER) {
      Errors error =
          wanted == EndpointType.CONTROLLER
              ? Errors.MISMATCHED_ENDPOINT_TYPE
              : Errors.UNSUPPORTED_ENDPOINT_TYPE;
      return CompletableFuture.completedFuture(
          reply
              .setErrorCode(error.code())
              .setErrorMessage("Gyre has only brokers' endpoints. Use bootstrap.servers."));
    }
    for (Brokers.Node node : brokers.live().values()) {
      reply
          .brokers()
          .add(
              new DescribeClusterBroker()
                  .setBrokerId(node.id())
                  .setHost(node.host())
                  .setPort(node.port())
                  .setRack(node.rack()));
    }
    return CompletableFuture.completedFuture(
        reply.setClusterId(brokers.clusterId()).setControllerId(brokers.controller()));
  }
}
