package dev.gyre.protocol.message;

/** A request that changes something, and so is sent to one broker, once. */
public interface Order<R extends Control> extends Request<R> {}
