package dev.gyre.console.web;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** The start of a list that may be too long to send. */
record Some<T>(int total, List<T> first) {
  static <S, T> Some<T> of(Collection<S> all, int most, Function<S, T> view) {
    return new Some<>(all.size(), all.stream().limit(most).map(view).toList());
  }
}
