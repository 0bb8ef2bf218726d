package dev.gyre.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import org.apache.zookeeper.ClientCnxn;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.junit.jupiter.api.Test;

class LoginGateTest {
  private static final int CONNECT_BYTES = 45;
  private static final int TYPE_OFFSET = 8;

  @Test
  void onlySoManyOfAStrangersPingsReachTheServer() {
    var channel = new EmbeddedChannel(new LoginGate(Passwords.parse("a-password-of-some-length")));
    channel.writeInbound(Unpooled.buffer().writeInt(CONNECT_BYTES).writeZero(CONNECT_BYTES));
    channel.<ByteBuf>readInbound().release();

    for (int i = 0; i < 2 * LoginGate.MAX_PINGS; i++) {
      channel.writeInbound(
          Unpooled.buffer().writeInt(8).writeInt(ClientCnxn.PING_XID).writeInt(OpCode.ping));
    }

    assertThat(channel.inboundMessages())
        .extracting(frame -> ((ByteBuf) frame).getInt(TYPE_OFFSET))
        .hasSize(LoginGate.MAX_PINGS + 1)
        .endsWith(OpCode.ping, OpCode.auth);
    channel.finishAndReleaseAll();
  }
}
