package dev.gyre.protocol;

/** How a producer compresses its batches. They stay compressed on the wire and on disk. */
public enum Compression {
  NONE,
  LZ4,
  ZSTD,
  GZIP,
  SNAPPY
}
