package dev.gyre.client.kryo;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Which collection is made for each declared type. The input never chooses. A factory is given the
 * class of the elements or keys, and no size, because a size from the input is only a claim.
 */
@SuppressWarnings({"rawtypes", "unchecked", "JdkObsolete"})
final class Containers {
  private static final Map<Class<?>, Function<Class, Collection<Object>>> COLLECTIONS =
      new HashMap<>();
  private static final Map<Class<?>, Function<Class, Map<Object, Object>>> MAPS = new HashMap<>();

  static {
    collection(e -> new ArrayList<>(), Collection.class, List.class, ArrayList.class);
    collection(e -> new LinkedList<>(), Queue.class, Deque.class, LinkedList.class);
    collection(e -> new ArrayDeque<>(), ArrayDeque.class);
    collection(e -> new LinkedHashSet<>(), Set.class, HashSet.class, LinkedHashSet.class);
    collection(e -> new TreeSet<>(), SortedSet.class, NavigableSet.class, TreeSet.class);
    collection(e -> EnumSet.noneOf(e), EnumSet.class);
    map(k -> new LinkedHashMap<>(), Map.class, HashMap.class, LinkedHashMap.class);
    map(k -> new TreeMap<>(), SortedMap.class, NavigableMap.class, TreeMap.class);
    map(k -> new ConcurrentHashMap<>(), ConcurrentMap.class, ConcurrentHashMap.class);
    map(k -> new EnumMap(k), EnumMap.class);
  }

  private Containers() {}

  static boolean isCollection(Class<?> declared) {
    return COLLECTIONS.containsKey(declared);
  }

  static boolean isMap(Class<?> declared) {
    return MAPS.containsKey(declared);
  }

  static Supplier<Collection<Object>> collectionFactory(Class<?> declared, Class<?> element) {
    return bind(requireNonNull(COLLECTIONS.get(declared)), declared, element);
  }

  static Supplier<Map<Object, Object>> mapFactory(Class<?> declared, Class<?> key) {
    return bind(requireNonNull(MAPS.get(declared)), declared, key);
  }

  private static <C> Supplier<C> bind(Function<Class, C> factory, Class<?> declared, Class<?> key) {
    if ((declared == EnumSet.class || declared == EnumMap.class) && !key.isEnum()) {
      throw new Fault(
          "the %s does not name its enum. Declare it.".formatted(declared.getSimpleName()));
    }
    return () -> factory.apply(key);
  }

  /** Refuses a value whose declared type promises an order that the reader could not restore. */
  static void checkOrder(Class<?> declared, Object value) {
    boolean lost =
        (SortedSet.class.isAssignableFrom(declared) && ((SortedSet) value).comparator() != null)
            || (SortedMap.class.isAssignableFrom(declared)
                && ((SortedMap) value).comparator() != null)
            || (declared == Queue.class
                && (value instanceof PriorityQueue || value instanceof PriorityBlockingQueue));
    if (lost) {
      throw new Fault(
          "the order of this %s cannot be stored. Copy it to a List or a LinkedHashMap."
              .formatted(value.getClass().getSimpleName()));
    }
  }

  static Fault duplicate() {
    return new Fault(
        "it equals an earlier element or key, so one would be lost. Read with a class that has"
            + " the fields that tell them apart.");
  }

  private static void collection(Function<Class, Collection<Object>> factory, Class<?>... types) {
    for (Class<?> type : types) {
      COLLECTIONS.put(type, factory);
    }
  }

  private static void map(Function<Class, Map<Object, Object>> factory, Class<?>... types) {
    for (Class<?> type : types) {
      MAPS.put(type, factory);
    }
  }
}
