/**
 * The serde behind {@code Serdes.kryo}; {@code docs/serdes.md} specifies its encoding. Kryo writes
 * the scalars. This package writes the structure around them, because Kryo's own object serializers
 * misread a record whose components have changed, and trust the lengths in the input.
 *
 * <p>{@code CodecCompiler} turns a class into a graph of codecs once, and all threads share that
 * graph. What belongs to one record lives in an {@code Encoder} or a {@code Decoder}, which the
 * calling thread makes and drops.
 */
@NullMarked
package dev.gyre.client.kryo;

import org.jspecify.annotations.NullMarked;
