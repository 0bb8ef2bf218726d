package dev.gyre.zookeeper;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/**
 * How a client and ZooKeeper know each other. The files are read anew for each connection.
 *
 * @param authorities a PEM file of those who may sign the servers' certificates; null for no TLS
 * @param identity a PEM file with a key and its chain, for servers that demand a certificate
 * @param trustsNetwork whether the password may leave this machine without TLS
 */
public record Credentials(
    Passwords passwords,
    @Nullable Path authorities,
    @Nullable Path identity,
    boolean trustsNetwork) {
  public static final Credentials NONE = new Credentials(Passwords.NONE, null, null, false);

  /** Whether connecting to the server would show the password to a network that is not trusted. */
  boolean exposePasswordTo(InetSocketAddress server) {
    if (passwords.isEmpty() || authorities != null || trustsNetwork) {
      return false;
    }
    InetAddress address = new InetSocketAddress(server.getHostString(), 0).getAddress();
    return address == null || !address.isLoopbackAddress();
  }

  /** The settings of a client, which checks each server's host name. They hold no secret. */
  ZKClientConfig clientConfig() {
    ZKClientConfig config = new ZKClientConfig();
    if (authorities != null) {
      config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
      config.setProperty(
          ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
      config.setProperty("zookeeper.ssl.protocol", "TLS");
      setStore(config, "trustStore", authorities);
      if (identity != null) {
        setStore(config, "keyStore", identity);
      }
    }
    return config;
  }

  private static void setStore(ZKClientConfig config, String store, Path file) {
    config.setProperty("zookeeper.ssl." + store + ".location", file.toString());
    config.setProperty("zookeeper.ssl." + store + ".type", "PEM");
  }
}
