package dev.gyre.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Delivery;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
  private static final byte[] GREETING = {'G', 'Y', 'R', 'E', 0, 1, 0, 1};

  private boolean gateOpen = true;
  private final FrameReader reader = new FrameReader(bytes -> gateOpen);
  private final EmbeddedChannel channel = new EmbeddedChannel(new Handshake(reader, 1000));

  @Property(tries = 100, seed = "6")
  void framesArriveWholeHoweverTheStreamIsCut(@ForAll long seed) {
    var random = new Random(seed);
    List<Integer> sizes = random.ints(5, 0, 300).boxed().toList();
    ByteBuf stream = streamOf(sizes);
    var receiver = new EmbeddedChannel(new Handshake(new FrameReader(FrameReader.Gate.OPEN), 1000));
    while (stream.isReadable()) {
      receiver.writeInbound(
          stream.readRetainedSlice(
              1 + random.nextInt(Math.min(stream.readableBytes(), 1 << random.nextInt(10)))));
    }
    for (int size : sizes) {
      Frame frame = receiver.readInbound();
      assertThat(frame).isEqualTo(frameOf(size));
      assertThat(frame.payload().release()).isTrue();
    }
    assertThat(receiver.inboundMessages()).isEmpty();
    assertThat(stream.refCnt()).isEqualTo(1);
  }

  @Test
  void aRefusedFrameStopsTheReadingUntilItIsResumed() {
    gateOpen = false;
    channel.writeInbound(streamOf(List.of(10, 20)));
    assertThat(channel.inboundMessages()).isEmpty();
    assertThat(channel.config().isAutoRead()).isFalse();

    gateOpen = true;
    reader.resume();
    assertThat(channel.inboundMessages()).containsExactly(frameOf(10), frameOf(20));
    assertThat(channel.config().isAutoRead()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 7, Limits.MAX_FRAME_BYTES + 1})
  void anImpossibleLengthIsRefusedAtOnce(int length) {
    assertThatThrownBy(
            () -> channel.writeInbound(Unpooled.buffer().writeBytes(GREETING).writeInt(length)))
        .hasMessageContaining("A frame claims " + length + " bytes");
  }

  @Test
  void aStrangerGetsNoFurtherThanTheHandshake() {
    assertThatThrownBy(
            () -> channel.writeInbound(Unpooled.copiedBuffer("GET / HTTP/1.1\r\n", UTF_8)))
        .hasMessageContaining("does not speak Gyre");
    assertThat(channel.pipeline().get(FrameCodec.class)).isNull();
  }

  @Test
  void aNewerPeerIsServedIfItStillSpeaksOurVersion() {
    channel.writeInbound(Unpooled.buffer().writeBytes(GREETING, 0, 4).writeShort(1).writeShort(9));
    assertThat(channel.pipeline().get(FrameCodec.class)).isNotNull();
  }

  @Test
  void aPeerWithNoVersionInCommonIsToldBoth() {
    assertThatThrownBy(
            () ->
                channel.writeInbound(
                    Unpooled.buffer().writeBytes(GREETING, 0, 4).writeShort(2).writeShort(9)))
        .hasMessageContaining("versions 2 to 9, and this end 1 to 1");
  }

  private static Frame frameOf(int size) {
    byte[] payload = new byte[size];
    new Random(size).nextBytes(payload);
    return new Frame(size, new Delivery(size), Unpooled.wrappedBuffer(payload));
  }

  private static ByteBuf streamOf(List<Integer> sizes) {
    var sender = new EmbeddedChannel(new FrameCodec(1, 1000));
    sizes.forEach(size -> sender.writeOutbound(frameOf(size)));
    ByteBuf stream = Unpooled.buffer().writeBytes(GREETING);
    for (ByteBuf part; (part = sender.readOutbound()) != null; part.release()) {
      stream.writeBytes(part);
    }
    return stream;
  }
}
