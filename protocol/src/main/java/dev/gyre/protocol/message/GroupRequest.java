package dev.gyre.protocol.message;

/**
 * A request for a group's coordinator: the leader of {@linkplain
 * dev.gyre.protocol.Groups#partitionOf its partition}.
 */
public interface GroupRequest extends Control {
  String group();
}
