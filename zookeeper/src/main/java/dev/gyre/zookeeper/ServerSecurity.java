package dev.gyre.zookeeper;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.ssl.SslHandler;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.quorum.QuorumPeer;

/**
 * Makes a server speak only TLS, demand a password of its clients, and a certificate of its peers.
 *
 * <p>ZooKeeper takes such settings only from system properties, which hold for a whole process and
 * do not follow a file that is replaced through a link. So this reaches three of its private
 * members. If a later version lacks one, a secured server does not start.
 *
 * @param tls gives the context for each new connection
 */
public record ServerSecurity(Supplier<SSLContext> tls, Passwords passwords) {
  ServerCnxnFactory clientListener() {
    try {
      var constructor = NettyServerCnxnFactory.class.getDeclaredConstructor();
      constructor.setAccessible(true);
      NettyServerCnxnFactory listener = constructor.newInstance();
      var bootstrap =
          (ServerBootstrap) field(NettyServerCnxnFactory.class, "bootstrap").get(listener);
      bootstrap.childHandler(inFrontOf(bootstrap.config().childHandler()));
      return listener;
    } catch (ReflectiveOperationException e) {
      throw cannotSecure(e);
    }
  }

  private ChannelHandler inFrontOf(ChannelHandler server) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        SSLEngine engine = tls.get().createSSLEngine();
        engine.setUseClientMode(false);
        channel.pipeline().addLast(new SslHandler(engine), new LoginGate(passwords), server);
      }
    };
  }

  void secure(QuorumPeer peer, List<EnsemblePeer> peers) {
    peer.setSslQuorum(true);
    try {
      List<String> hosts = peers.stream().map(EnsemblePeer::host).toList();
      field(QuorumPeer.class, "x509Util").set(peer, new QuorumTls(tls, hosts));
    } catch (ReflectiveOperationException e) {
      throw cannotSecure(e);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static IllegalStateException cannotSecure(ReflectiveOperationException cause) {
    return new IllegalStateException("This version of ZooKeeper cannot be secured", cause);
  }
}
