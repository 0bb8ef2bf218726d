package dev.gyre.kafka.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;

/** A connection that sends what it is given, and checks that replies come whole and in order. */
final class Line implements AutoCloseable {
  private static final int PATIENCE_MILLIS = 60_000;

  private final Socket socket;
  private final ArrayDeque<RequestHeader> unanswered = new ArrayDeque<>();
  private int correlation;

  Line(int port) throws IOException {
    this(port, new Socket());
  }

  Line(int port, SSLContext tls) throws IOException {
    this(port, tls.getSocketFactory().createSocket());
    ((SSLSocket) socket).startHandshake();
  }

  private Line(int port, Socket socket) throws IOException {
    this.socket = socket;
    // Fixed, so that the kernel takes little off the broker's hands when nobody reads.
    socket.setReceiveBufferSize(64 << 10);
    socket.setSoTimeout(PATIENCE_MILLIS);
    socket.setTcpNoDelay(true);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }

  static byte[] frame(RequestHeader header, ApiMessage body, short bodyVersion) {
    ByteBuffer bytes =
        RequestUtils.serialize(header.data(), header.headerVersion(), body, bodyVersion);
    return ByteBuffer.allocate(Integer.BYTES + bytes.remaining())
        .putInt(bytes.remaining())
        .put(bytes)
        .array();
  }

  void send(ApiMessage request, int version) throws IOException {
    send(request, version, version);
  }

  /** The header may claim a version that the codec cannot write. */
  void send(ApiMessage request, int claimedVersion, int bodyVersion) throws IOException {
    var header =
        new RequestHeader(
            ApiKeys.forId(request.apiKey()), (short) claimedVersion, "client", ++correlation);
    if (!(request instanceof ProduceRequestData produce && produce.acks() == 0)) {
      unanswered.add(header);
    }
    write(frame(header, request, (short) bodyVersion));
  }

  void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  void writeFrame(byte[] content) throws IOException {
    write(
        ByteBuffer.allocate(Integer.BYTES + content.length)
            .putInt(content.length)
            .put(content)
            .array());
  }

  byte[] readFrame() throws IOException {
    var in = new DataInputStream(socket.getInputStream());
    var frame = new byte[in.readInt()];
    in.readFully(frame);
    return frame;
  }

  <R extends ApiMessage> R receive() throws IOException {
    return receive(unanswered.element().apiVersion());
  }

  @SuppressWarnings("unchecked")
  <R extends ApiMessage> R receive(int version) throws IOException {
    RequestHeader asked = unanswered.remove();
    ByteBuffer bytes = ByteBuffer.wrap(readFrame());
    assertThat(
            ResponseHeader.parse(bytes, asked.toResponseHeader().headerVersion()).correlationId())
        .isEqualTo(asked.correlationId());
    ApiMessage reply = asked.apiKey().messageType.newResponse();
    reply.read(new ByteBufferAccessor(bytes), (short) version);
    assertThat(bytes.remaining()).as("bytes after the reply").isZero();
    return (R) reply;
  }

  <R extends ApiMessage> R ask(ApiMessage request, int version) throws IOException {
    send(request, version);
    return receive();
  }

  boolean hasReply() throws IOException {
    return socket.getInputStream().available() > 0;
  }

  /** Waits for the broker's next move, and says whether that was to hang up. */
  boolean isHungUp() throws IOException {
    try {
      return socket.getInputStream().read() < 0;
    } catch (SocketException | SSLException reset) {
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
