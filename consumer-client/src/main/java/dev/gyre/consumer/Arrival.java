package dev.gyre.consumer;

import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.util.Queue;

/** What the I/O thread hands to the polling thread. */
sealed interface Arrival {
  Feed feed();

  /** Called once, when the polling thread is done with it. */
  void release();

  /** Verified batches, which stay valid until they are released. */
  record Batches(Feed feed, Queue<RecordBatch> unread, ByteBuf memory, Runnable returnCredit)
      implements Arrival {
    @Override
    public void release() {
      memory.release();
      returnCredit.run();
    }
  }

  /** The feed has ended, because its partition now starts after all that it delivered. */
  record Overtaken(Feed feed, long start) implements Arrival {
    @Override
    public void release() {}
  }

  /** The feed has delivered all of its partition, and the route shows the seal. */
  record Sealed(Feed feed) implements Arrival {
    @Override
    public void release() {}
  }

  /** The reason that a feed has ended, which comes after all that it delivered. */
  record Ended(Feed feed, GyreException cause) implements Arrival {
    @Override
    public void release() {}
  }
}
