package dev.gyre.console.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.function.Supplier;

/**
 * Gives way to TLS if the client begins with that. Anything else is let through as far as the
 * refusal that tells it to use https, which is more use than a closed connection.
 */
final class TlsSniffer extends ByteToMessageDecoder {
  private static final byte HANDSHAKE_RECORD = 0x16;

  private final Supplier<SslHandler> encryption;

  TlsSniffer(Supplier<SslHandler> encryption) {
    this.encryption = encryption;
  }

  @Override
  protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    if (in.getByte(in.readerIndex()) == HANDSHAKE_RECORD) {
      ctx.pipeline().replace(this, null, encryption.get());
    } else {
      ctx.pipeline().remove(this);
    }
  }
}
