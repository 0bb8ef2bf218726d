package dev.gyre.broker.log;

import java.nio.file.Path;

/**
 * Verified batches that lie one after another in a segment's file. Each is padded to a multiple of
 * four bytes, and four more stand between it and the next.
 *
 * @param index where the same bytes start in the buffer that they were read into
 */
public record Span(Path file, long position, int index, int length) {}
