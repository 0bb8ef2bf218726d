package dev.gyre.cli.records;

import dev.gyre.cli.shell.Shell;
import java.io.OutputStream;

/** Buffers standard output. Unlike the JDK's buffer, it takes no lock for each write. */
final class OutputBuffer extends OutputStream {
  private final byte[] buffer = new byte[64 << 10];
  private final Shell shell;
  private int size;

  OutputBuffer(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void write(int b) {
    if (size == buffer.length) {
      flush();
    }
    buffer[size++] = (byte) b;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (length > buffer.length - size) {
      flush();
    }
    if (length > buffer.length) {
      shell.write(bytes, offset, length);
    } else {
      System.arraycopy(bytes, offset, buffer, size, length);
      size += length;
    }
  }

  @Override
  public void flush() {
    int length = size;
    if (length > 0) {
      size = 0;
      shell.write(buffer, 0, length);
    }
  }
}
