package dev.gyre.protocol.security;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * TLS for a server or a client, which follows its files: new connections use what they hold now.
 * Files that cannot be used leave the last good ones in force. Whoever makes it closes it.
 */
public final class Tls implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
  private static final int LOOK_SECONDS = 1;

  private record Loaded(SslContext context, Optional<Instant> expiry) {}

  private final TlsFiles files;
  private final boolean server;
  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("gyre-tls", /* daemon= */ true));
  private volatile Loaded loaded;

  // What the files held, or why they could not be read: at the last look, and when last acted on.
  private Object lastSeen;
  private Object lastHandled;

  /** It looks at the files again only when told to. */
  Tls(TlsFiles files, boolean server) {
    this.files = files;
    this.server = server;
    TlsMaterial first = TlsMaterial.read(files);
    loaded = load(first);
    lastSeen = first;
    lastHandled = first;
  }

  /**
   * With authorities, it asks clients for a certificate, and also takes those that have none.
   *
   * @throws GyreException with {@code INVALID_SETTING}, naming the file and what is wrong with it
   */
  public static Tls forServer(TlsFiles files) {
    requireNonNull(files.certificate(), "A server needs a certificate");
    return new Tls(files, true).watched();
  }

  /** It fails as {@link #forServer} does. */
  public static Tls forClient(TlsFiles files) {
    return new Tls(files, false).watched();
  }

  /** The first handler of a connection that a server has accepted. */
  public SslHandler accept(ByteBufAllocator allocator) {
    return new TlsHandler(loaded.context.newEngine(allocator));
  }

  /** The same, with the handshake's signatures made and checked off the event loop. */
  public SslHandler accept(ByteBufAllocator allocator, Executor signer) {
    return new TlsHandler(loaded.context.newEngine(allocator), signer);
  }

  /** The first handler of a client's connection. The certificate must name the address's host. */
  public SslHandler connect(ByteBufAllocator allocator, Address address) {
    SSLEngine engine = loaded.context.newEngine(allocator, address.host(), address.port());
    // Netty 4.1 checks no name unless asked to.
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    return new TlsHandler(engine);
  }

  /** The context that is in force now, for what is not built on Netty. */
  public SSLContext context() {
    return ((JdkSslContext) loaded.context).context();
  }

  public TlsFiles files() {
    return files;
  }

  /** When the certificate that is in force expires, if this end has one. */
  public Optional<Instant> expiry() {
    return loaded.expiry;
  }

  /**
   * The common name in the other end's verified certificate, if it showed one with one such name.
   */
  public static Optional<String> nameOf(SSLSession session) {
    try {
      List<String> names =
          new LdapName(session.getPeerPrincipal().getName())
              .getRdns().stream()
                  .filter(part -> part.getType().equalsIgnoreCase("CN"))
                  .map(part -> part.getValue().toString())
                  .toList();
      return names.size() == 1 ? Optional.of(names.get(0)) : Optional.empty();
    } catch (SSLPeerUnverifiedException | InvalidNameException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    watcher.shutdown();
  }

  /** Acts on a change once, when two looks in a row agree: files are replaced one at a time. */
  synchronized void look() {
    Object seen;
    try {
      seen = TlsMaterial.read(files);
    } catch (GyreException e) {
      seen = String.valueOf(e.getMessage());
    }
    boolean settled = seen.equals(lastSeen);
    lastSeen = seen;
    if (!settled || seen.equals(lastHandled)) {
      return;
    }
    lastHandled = seen;
    try {
      if (seen instanceof TlsMaterial material) {
        loaded = load(material);
        LOG.info(
            "New connections use the changed TLS files.{}",
            expiry().map(" The certificate expires at %s."::formatted).orElse(""));
      } else {
        warn(seen);
      }
    } catch (RuntimeException e) {
      warn(String.valueOf(e.getMessage()));
    }
  }

  private static void warn(Object problem) {
    LOG.warn("{} The earlier TLS files stay in force until that is put right.", problem);
  }

  private Loaded load(TlsMaterial material) {
    return new Loaded(material.toContext(server), material.expiry());
  }

  private Tls watched() {
    if (files.certificate() != null || files.authorities() != null) {
      watcher.scheduleWithFixedDelay(this::look, LOOK_SECONDS, LOOK_SECONDS, SECONDS);
    }
    return this;
  }
}
