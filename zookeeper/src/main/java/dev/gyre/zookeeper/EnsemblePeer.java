package dev.gyre.zookeeper;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One server of an ensemble, and the two ports on which the other servers reach it. */
public record EnsemblePeer(int id, String host, int quorumPort, int electionPort) {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,3})=(?:([\\w.-]+)|\\[([\\w:.%]+)]):(\\d{1,5}):(\\d{1,5})");

  public EnsemblePeer {
    if (id < 1 || id > 254) {
      throw new IllegalArgumentException("A ZooKeeper id is from 1 to 254, not " + id + ".");
    }
    if (Math.min(quorumPort, electionPort) < 1
        || Math.max(quorumPort, electionPort) > 65_535
        || quorumPort == electionPort) {
      throw new IllegalArgumentException(
          "Peer %d needs two different ports from 1 to 65535, not %d and %d."
              .formatted(id, quorumPort, electionPort));
    }
  }

  /**
   * Reads {@code ID=HOST:QUORUM_PORT:ELECTION_PORT}.
   *
   * @throws IllegalArgumentException if the text has another form
   */
  public static EnsemblePeer parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "Write a peer as ID=HOST:QUORUM_PORT:ELECTION_PORT, such as 1=zk1:2888:3888.");
    }
    return new EnsemblePeer(
        Integer.parseInt(form.group(1)),
        form.group(2) != null ? form.group(2) : form.group(3),
        Integer.parseInt(form.group(4)),
        Integer.parseInt(form.group(5)));
  }

  InetSocketAddress quorumAddress() {
    return new InetSocketAddress(host, quorumPort);
  }

  InetSocketAddress electionAddress() {
    return new InetSocketAddress(host, electionPort);
  }
}
