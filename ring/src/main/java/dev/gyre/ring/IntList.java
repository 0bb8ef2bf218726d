package dev.gyre.ring;

import java.util.Arrays;

/** A list of ints without boxing, for the solver's inner loops. */
final class IntList {
  private int[] values;
  private int size;

  IntList() {
    this(16);
  }

  /** The capacity is at least 1. */
  IntList(int capacity) {
    values = new int[capacity];
  }

  void add(int value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
  }

  int get(int index) {
    return values[index];
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  int[] toArray() {
    return Arrays.copyOf(values, size);
  }
}
