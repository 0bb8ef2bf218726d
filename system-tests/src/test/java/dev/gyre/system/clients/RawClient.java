package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.Broker;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.MessageCodec;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/** Speaks the protocol by hand, to do what the real clients never would. */
final class RawClient implements AutoCloseable {
  private final MessageCodec codec = new MessageCodec();
  private final Socket socket;
  final DataOutputStream out;
  final DataInputStream in;

  RawClient(Broker broker) throws IOException {
    this(broker, new Socket());
  }

  /** The socket is not connected yet, and may be one for TLS. */
  RawClient(Broker broker, Socket socket) throws IOException {
    this.socket = socket;
    socket.setReceiveBufferSize(4096);
    socket.setSoTimeout(60_000);
    socket.connect(new InetSocketAddress("127.0.0.1", broker.address().port()));
    out = new DataOutputStream(socket.getOutputStream());
    in = new DataInputStream(socket.getInputStream());
  }

  RawClient greet() throws IOException {
    out.write(in.readNBytes(8));
    return this;
  }

  /** Greets, and logs in with the socket's certificate. */
  RawClient logIn() throws IOException {
    greet().out.write(new byte[] {1, 0, 0});
    assertThat(in.readNBytes(3)).containsExactly(3, 0, 0);
    return this;
  }

  static byte[] batch(int valueBytes) {
    return batch(valueBytes, Compression.NONE);
  }

  static byte[] batch(int valueBytes, Compression compression) {
    return batch(0, valueBytes, compression, RecordBatch.NO_PRODUCER, (short) -1, -1);
  }

  static byte[] batchWithoutTime() {
    return batch(-1, 1, Compression.NONE, RecordBatch.NO_PRODUCER, (short) -1, -1);
  }

  static byte[] batchOfProducer(long producer, int sequence) {
    return batch(0, 1, Compression.NONE, producer, (short) 0, sequence);
  }

  private static byte[] batch(
      long timestamp,
      int valueBytes,
      Compression compression,
      long producer,
      short epoch,
      int sequence) {
    var writer = new BatchWriter(ByteBuffer.allocate(valueBytes + 200));
    writer.append(timestamp, null, "x".repeat(valueBytes).getBytes(UTF_8), new byte[0][]);
    RecordBatch batch = writer.finish(compression);
    batch.stampProducer(producer, epoch, sequence);
    return ByteBufUtil.getBytes(Unpooled.wrappedBuffer(batch.bytes()));
  }

  void send(int requestId, Control message, byte[]... payload) throws IOException {
    byte[] control = codec.encode(message, 1);
    int length = 8 + control.length + Stream.of(payload).mapToInt(part -> part.length).sum();
    ByteBuffer frame =
        ByteBuffer.allocate(4 + length)
            .putInt(length)
            .putInt(requestId)
            .putInt(control.length)
            .put(control);
    Stream.of(payload).forEach(frame::put);
    out.write(frame.array());
  }

  void produce(PartitionRef partition, byte[]... batches) throws IOException {
    send(
        1,
        new Produce(
            Stream.of(batches).map(batch -> new Produce.Part(partition, batch.length)).toList()),
        batches);
  }

  Control receive() throws IOException {
    ByteBuffer frame = ByteBuffer.wrap(in.readNBytes(in.readInt()));
    return codec.decode(Arrays.copyOfRange(frame.array(), 8, 8 + frame.getInt(4)), 1);
  }

  /** Reads until the broker closes the connection, and says how much came. */
  long drain() throws IOException {
    long count = 0;
    try {
      for (int read; (read = in.read(new byte[65_536])) >= 0; ) {
        count += read;
      }
      return count;
    } catch (java.net.SocketException reset) {
      return count;
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
