package dev.gyre.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.MessageCodec;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.wire.LoginMessage.Kind;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginHandshakeTest {
  private static final String GREETING = "4759524500010001";

  private final EmbeddedChannel channel =
      new EmbeddedChannel(
          new Handshake(new FrameReader(FrameReader.Gate.OPEN), 1000, new Password()));

  /** Accepts the one-byte password 7. */
  private static final class Password implements Login {
    private boolean complete;

    @Override
    public LoginMessage answer(LoginMessage message) {
      complete = Arrays.equals(message.bodyOf(Kind.SCRAM), new byte[] {7});
      if (!complete) {
        throw new GyreException(ErrorCode.LOGIN_FAILED, "No");
      }
      return new LoginMessage(Kind.ACCEPTED);
    }

    @Override
    public boolean isComplete() {
      return complete;
    }

    @Override
    public LoginMessage lastWord(GyreException failure) {
      return LoginMessage.refusal(failure);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 11, 1000})
  void aFrameRightBehindTheLoginArrivesHoweverTheBytesAreCut(int pieceBytes) {
    ByteBuf all = bytes(GREETING + "02000107" + ping());
    while (all.isReadable()) {
      channel.writeInbound(all.readRetainedSlice(Math.min(pieceBytes, all.readableBytes())));
    }
    assertThat(sent()).isEqualTo(GREETING + "030000");
    Frame frame = channel.readInbound();
    assertThat(frame.message()).isEqualTo(new Ping());
    frame.payload().release();
  }

  @Test
  void afterARefusalNothingIsReadThoughTheConnectionIsStillOpen() {
    assertThatThrownBy(
            () -> channel.writeInbound(bytes(GREETING + "02000106" + "02000107" + ping())))
        .hasMessage("No");
    channel.writeInbound(bytes("02000107" + ping()));
    assertThat(sent()).isEqualTo(GREETING + "040004" + "0025" + "4e6f");
    assertThat(channel.inboundMessages()).isEmpty();
  }

  @Test
  void aMessageAboveTheLimitIsRefusedByItsHeader() {
    assertThatThrownBy(() -> channel.writeInbound(bytes(GREETING + "020801")))
        .hasFieldOrPropertyWithValue("code", ErrorCode.LOGIN_FAILED);
  }

  private static String ping() {
    byte[] control = new MessageCodec().encode(new Ping(), 1);
    return "%08x%08x%08x".formatted(Frame.HEADER_BYTES + control.length, 1, control.length)
        + HexFormat.of().formatHex(control);
  }

  private static ByteBuf bytes(String hex) {
    return Unpooled.wrappedBuffer(HexFormat.of().parseHex(hex));
  }

  private String sent() {
    var hex = new StringBuilder();
    for (ByteBuf bytes; (bytes = channel.readOutbound()) != null; bytes.release()) {
      hex.append(ByteBufUtil.hexDump(bytes));
    }
    return hex.toString();
  }
}
