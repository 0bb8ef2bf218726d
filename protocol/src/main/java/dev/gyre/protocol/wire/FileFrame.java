package dev.gyre.protocol.wire;

import dev.gyre.protocol.message.Control;
import io.netty.channel.FileRegion;

/** A one-way {@link Frame} whose payload the kernel sends from a file. It is read as any other. */
public record FileFrame(Control message, FileRegion payload) {}
