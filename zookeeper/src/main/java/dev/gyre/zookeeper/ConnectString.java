package dev.gyre.zookeeper;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;

/**
 * ZooKeeper's address: {@code HOST:PORT[,HOST:PORT...][/chroot]}.
 *
 * @param servers unresolved
 * @param chroot empty if there is none
 */
record ConnectString(String text, List<InetSocketAddress> servers, String chroot) {
  private static final int MAX_CHROOT_CHARS = 200;

  /** Fails with a {@link StoreException} if the text has another form. */
  static ConnectString parse(String text) {
    String form = "Write ZooKeeper's address as HOST:PORT[,HOST:PORT...][/chroot]";
    ConnectStringParser parsed;
    try {
      parsed = new ConnectStringParser(text);
    } catch (IllegalArgumentException e) {
      throw StoreException.unusable(form + ", not " + text + ": " + e.getMessage(), e);
    }
    String chroot = Objects.requireNonNullElse(parsed.getChrootPath(), "");
    if (parsed.getServerAddresses().isEmpty() || chroot.length() > MAX_CHROOT_CHARS) {
      throw StoreException.unusable(
          form + ", with a chroot of at most " + MAX_CHROOT_CHARS + " characters.", null);
    }
    return new ConnectString(text, List.copyOf(parsed.getServerAddresses()), chroot);
  }

  /**
   * Resolves the servers, and has each address keep the name that it was given by. The client would
   * check a certificate against whatever reverse DNS says of a bare address.
   */
  HostProvider hosts() {
    return new StaticHostProvider(
        servers,
        name -> {
          InetAddress[] found = InetAddress.getAllByName(name);
          for (int i = 0; i < found.length; i++) {
            found[i] =
                found[i] instanceof Inet6Address six && six.getScopeId() != 0
                    ? Inet6Address.getByAddress(name, six.getAddress(), six.getScopeId())
                    : InetAddress.getByAddress(name, found[i].getAddress());
          }
          return found;
        });
  }

  @Override
  public String toString() {
    return text;
  }
}
