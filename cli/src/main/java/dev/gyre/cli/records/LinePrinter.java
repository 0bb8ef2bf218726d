package dev.gyre.cli.records;

import dev.gyre.consumer.Message;
import java.io.Flushable;
import java.io.IOException;

/** Writes a record as a line. It may hold lines back until it is flushed. */
interface LinePrinter extends Flushable {
  void print(Message<byte[], byte[]> message) throws IOException;
}
