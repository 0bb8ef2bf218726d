/**
 * The Netty pipeline that both ends of a connection use: a handshake, then length-prefixed frames.
 * Each handler belongs to its channel's event loop.
 */
@NullMarked
package dev.gyre.protocol.wire;

import org.jspecify.annotations.NullMarked;
