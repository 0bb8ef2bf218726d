package dev.gyre.console.http;

import io.netty.util.NetUtil;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names that a server answers to. A foreign web page can point a name of its own at the
 * server's address, and the browser would then let it read the answers. It cannot do that with an
 * IP address, so all of those pass, which is how probes and Prometheus address a pod.
 */
final class HostNames {
  private static final Pattern FORM = Pattern.compile("(\\[[\\w:.]+]|[\\w.-]+?)\\.?(?::\\d{0,5})?");

  private final List<String> names;

  /** A name of the form {@code *.example.com} stands for all that end in that way. */
  HostNames(Collection<String> names) {
    this.names = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  /** The port is not looked at, since it may have been mapped on the way. */
  boolean allows(String hostHeader) {
    Matcher form = FORM.matcher(hostHeader.toLowerCase(Locale.ROOT));
    if (!form.matches()) {
      return false;
    }
    String host = form.group(1);
    return NetUtil.isValidIpV4Address(host)
        || NetUtil.isValidIpV6Address(host)
        || host.equals("localhost")
        || names.stream()
            .anyMatch(
                name ->
                    name.startsWith("*.") ? host.endsWith(name.substring(1)) : host.equals(name));
  }
}
