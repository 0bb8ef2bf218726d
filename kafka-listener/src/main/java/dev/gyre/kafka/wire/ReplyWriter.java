package dev.gyre.kafka.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageSizeAccumulator;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.ResponseHeader;

/** Writes a reply's fields into one buffer, and splices its batches in between. */
final class ReplyWriter extends ByteBufferAccessor {
  private final ByteBuf fields;
  private final List<ByteBuf> pieces = new ArrayList<>();
  private int piecedBytes;

  private ReplyWriter(ByteBuf fields) {
    super(fields.nioBuffer(0, fields.capacity()));
    this.fields = fields;
  }

  static ByteBuf encode(
      ByteBufAllocator allocator, RequestHeader request, ApiMessage reply, short version) {
    ResponseHeader header = request.toResponseHeader();
    var cache = new ObjectSerializationCache();
    var size = new MessageSizeAccumulator();
    header.data().addSize(size, cache, header.headerVersion());
    reply.addSize(size, cache, version);
    int fieldBytes = Integer.BYTES + size.sizeExcludingZeroCopy();
    ByteBuf fields = allocator.directBuffer(fieldBytes, fieldBytes);
    try {
      var out = new ReplyWriter(fields);
      out.writeInt(size.totalSize());
      header.data().write(out, cache, header.headerVersion());
      reply.write(out, cache, version);
      out.endPiece();
      out.pieces.forEach(ByteBuf::retain);
      return out.pieces.size() == 1
          ? out.pieces.get(0)
          : allocator.compositeDirectBuffer(out.pieces.size()).addComponents(true, out.pieces);
    } finally {
      fields.release();
    }
  }

  @Override
  public void writeRecords(BaseRecords records) {
    if (records.sizeInBytes() > 0) {
      endPiece();
      pieces.add(((Batches) records).bytes());
    }
  }

  private void endPiece() {
    pieces.add(fields.slice(piecedBytes, buffer().position() - piecedBytes));
    piecedBytes = buffer().position();
  }
}
