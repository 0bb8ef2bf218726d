package dev.gyre.protocol.wire;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;

/** Starts I/O threads in the one way that Netty 4.1, which Spring Boot 3 forces, has too. */
public final class EventLoops {
  private EventLoops() {}

  @SuppressWarnings("deprecation")
  public static EventLoopGroup start(int threads, String name, boolean daemon) {
    return new NioEventLoopGroup(threads, new DefaultThreadFactory(name, daemon));
  }
}
