package dev.gyre.ring;

/**
 * One of a broker's points on the ring.
 *
 * @param position clockwise from the top, as a part of the whole way round: from 0 up to 1
 */
public record Vnode(int broker, double position) {}
