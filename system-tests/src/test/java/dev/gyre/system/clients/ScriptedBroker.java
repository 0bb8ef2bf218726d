package dev.gyre.system.clients;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.FetchBrokers;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.MessageCodec;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.Ping;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.awaitility.Awaitility;

/** Answers pings and lookups from a view that the test sets, and leaves the rest to the test. */
final class ScriptedBroker implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Received> untaken = new CopyOnWriteArrayList<>();

  /** All that it has been sent. */
  final List<Control> heard = new CopyOnWriteArrayList<>();

  volatile Metadata view;
  volatile boolean greets = true;
  volatile boolean answersPings = true;
  volatile boolean answersLookups = true;

  /** Takes whatever is not answered above. By default that waits for {@link #take}. */
  volatile Consumer<Received> script = untaken::add;

  /** A message, and the way back to its sender. */
  record Received(Socket socket, int requestId, Control message, byte[] payload) {
    /** A push, if the message was one-way. */
    void reply(Control reply, byte... bytes) {
      byte[] control = new MessageCodec().encode(reply, 1);
      int length = 8 + control.length + bytes.length;
      ByteBuffer frame = ByteBuffer.allocate(4 + length).putInt(length).putInt(requestId);
      try {
        synchronized (socket) {
          socket
              .getOutputStream()
              .write(frame.putInt(control.length).put(control).put(bytes).array());
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  ScriptedBroker() throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket socket = server.accept();
            sockets.add(socket);
            threads.submit(() -> serve(socket));
          }
        });
  }

  Address address() {
    return new Address("127.0.0.1", server.getLocalPort());
  }

  /** Waits for the next message of this type. */
  Received take(Class<? extends Control> type) {
    Received next =
        Awaitility.await(type.getSimpleName())
            .pollInterval(Duration.ofMillis(5))
            .atMost(Duration.ofSeconds(30))
            .until(
                () -> untaken.stream().filter(one -> type.isInstance(one.message)).findFirst(),
                found -> found.isPresent())
            .orElseThrow();
    untaken.remove(next);
    return next;
  }

  long count(Class<? extends Control> type) {
    return heard.stream().filter(type::isInstance).count();
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdown();
  }

  private Object serve(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    var in = new DataInputStream(socket.getInputStream());
    var codec = new MessageCodec();
    byte[] greeting = in.readNBytes(8);
    if (greets) {
      socket.getOutputStream().write(greeting);
    }
    while (true) {
      int length = in.readInt();
      int requestId = in.readInt();
      byte[] control = in.readNBytes(in.readInt());
      byte[] payload = in.readNBytes(length - 8 - control.length);
      onMessage(new Received(socket, requestId, codec.decode(control, 1), payload));
    }
  }

  private void onMessage(Received received) {
    Control message = received.message;
    heard.add(message);
    if (message instanceof Ping && answersPings) {
      received.reply(new Done());
    } else if (message instanceof FetchEpochs && answersLookups) {
      long sum =
          view.topics().get(0).partitions().stream()
              .mapToLong(each -> each.leaderEpoch() + 1)
              .sum();
      received.reply(new FetchEpochs.Reply(List.of(sum)));
    } else if ((message instanceof FetchMetadata || message instanceof FetchBrokers)
        && answersLookups) {
      received.reply(view);
    } else {
      script.accept(received);
    }
  }
}
