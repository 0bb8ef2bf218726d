package dev.gyre.broker.fuzz;

import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.CreateTopic;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.protocol.wire.FrameReader;
import dev.gyre.protocol.wire.Handshake;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** What a broker reads from a connection: the greeting, frames, and the messages in them. */
public final class FrameTarget implements Target {
  private static final PartitionRef PARTITION = new PartitionRef(new UUID(1, 2), 3);

  public FrameTarget(Path scratch) {}

  @Override
  public List<byte[]> seeds() {
    var topic =
        new TopicInfo(
            "t",
            PARTITION.topicId(),
            9,
            Map.of("a", "1"),
            List.of(new PartitionInfo(0, 1, 2, List.of(3, 4), List.of(5), "why")),
            Lineage.of(1, List.of(Reshape.split(0, 5)), Map.of(0, 9L)));
    return Stream.<Control>of(
            new Ping(),
            new Produce(List.of(new Produce.Part(PARTITION, 3))),
            new CreateTopic("t", 1, 2, Map.of("a", "1")),
            new Subscribe(1, PARTITION, 2),
            new Metadata(
                PARTITION.topicId(), 1, List.of(new BrokerInfo(1, "host", 7400)), List.of(topic)))
        .map(FrameTarget::conversationOf)
        .toList();
  }

  @Override
  public void read(byte[] input) {
    EmbeddedChannel channel = connect();
    try {
      // In two reads, so that the cut falls in every field sooner or later.
      int cut = input.length == 0 ? 0 : Math.floorMod(Arrays.hashCode(input), input.length);
      channel.writeInbound(Unpooled.wrappedBuffer(input, 0, cut));
      channel.writeInbound(Unpooled.wrappedBuffer(input, cut, input.length - cut));
    } finally {
      for (Frame frame; (frame = channel.readInbound()) != null; ) {
        frame.payload().release();
      }
      channel.finishAndReleaseAll();
    }
  }

  private static EmbeddedChannel connect() {
    return new EmbeddedChannel(
        new Handshake(new FrameReader(FrameReader.Gate.OPEN), Limits.MAX_REQUEST_BYTES));
  }

  private static byte[] conversationOf(Control message) {
    EmbeddedChannel channel = connect();
    ByteBuf sent = Unpooled.buffer();
    ByteBuf greeting = channel.readOutbound();
    sent.writeBytes(greeting.duplicate());
    channel.writeInbound(greeting);
    channel.writeOutbound(new Frame(1, message, Unpooled.wrappedBuffer(new byte[3])));
    for (ByteBuf piece; (piece = channel.readOutbound()) != null; piece.release()) {
      sent.writeBytes(piece);
    }
    return ByteBufUtil.getBytes(sent);
  }
}
