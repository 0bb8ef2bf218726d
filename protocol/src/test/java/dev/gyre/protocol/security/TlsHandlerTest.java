package dev.gyre.protocol.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.Address;
import dev.gyre.testsupport.Authority;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsHandlerTest {
  private static final ByteBufAllocator ALLOCATOR = UnpooledByteBufAllocator.DEFAULT;
  private static final int SENT_BYTES = 1 << 20;

  private final Queue<Runnable> signer = new ArrayDeque<>();
  private final Socket socket = new Socket();

  /** Hands bytes on only when it has been asked for some, as a real one does. */
  private static final class Socket extends ChannelOutboundHandlerAdapter {
    private boolean asked;

    @Override
    public void read(ChannelHandlerContext ctx) {
      asked = true;
    }

    int carry(EmbeddedChannel from, EmbeddedChannel to) {
      int carried = 0;
      for (ByteBuf bytes; asked && (bytes = from.readOutbound()) != null; ) {
        asked = false;
        carried += bytes.readableBytes();
        to.writeInbound(bytes);
      }
      return carried;
    }
  }

  @Test
  void littleIsReadWhileTheSignerIsBusyAndTheRestAfterwards(@TempDir Path directory) {
    var authority = new Authority(directory);
    EmbeddedChannel server =
        new EmbeddedChannel(
            socket,
            tlsOf(authority, authority.issue("broker", "127.0.0.1"), true)
                .accept(ALLOCATOR, signer::add));
    EmbeddedChannel client =
        new EmbeddedChannel(
            tlsOf(authority, authority.issue("ann"), false)
                .connect(ALLOCATOR, new Address("127.0.0.1", 7400)));
    socket.carry(client, server);
    sign(server);
    for (ByteBuf bytes; (bytes = server.readOutbound()) != null; ) {
      client.writeInbound(bytes);
    }

    // The server has yet to check the client's certificate.
    client.writeAndFlush(Unpooled.wrappedBuffer(new byte[SENT_BYTES]));
    assertThat(socket.carry(client, server)).isLessThan(2 * TlsHandler.MAX_WAITING_BYTES);

    while (!signer.isEmpty()) {
      sign(server);
      socket.carry(client, server);
    }
    int received = 0;
    for (ByteBuf bytes; (bytes = server.readInbound()) != null; bytes.release()) {
      received += bytes.readableBytes();
    }
    assertThat(received).isEqualTo(SENT_BYTES);
  }

  private void sign(EmbeddedChannel server) {
    while (!signer.isEmpty()) {
      signer.remove().run();
      server.runPendingTasks();
    }
  }

  private static Tls tlsOf(Authority authority, Authority.Pair own, boolean server) {
    return new Tls(new TlsFiles(own.certificate(), own.key(), authority.certificate()), server);
  }
}
