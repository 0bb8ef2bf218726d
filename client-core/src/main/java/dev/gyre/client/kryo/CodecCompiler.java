package dev.gyre.client.kryo;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Builds the codecs of every type that a class can reach, and refuses what has none. */
final class CodecCompiler {
  /** An object codec that awaits its classes, and the path by which it was first reached. */
  private record Pending(ObjectCodec codec, JavaType type, String path) {}

  private final Set<Class<?>> given = new HashSet<>();
  private final boolean onlyRootGiven;
  private final Map<JavaType, ObjectCodec> objectCodecs = new HashMap<>();
  private final Map<JavaType, Layout> layouts = new HashMap<>();
  private final Deque<Pending> pending = new ArrayDeque<>();
  private final Codec root;

  /** The path that is being compiled, for a refusal. */
  private String path;

  CodecCompiler(Class<?> type, List<Class<?>> alsoAllowed) {
    onlyRootGiven = alsoAllowed.isEmpty();
    addWithPermitted(type, given);
    alsoAllowed.forEach(allowed -> addWithPermitted(allowed, given));
    path = type.getSimpleName();
    try {
      root = codec(JavaType.of(Scalar.boxed(type)));
      while (!pending.isEmpty()) {
        complete(pending.pop());
      }
    } catch (Fault fault) {
      throw new IllegalArgumentException(
          "Cannot make a serde for " + fault.describe(path), fault.getCause());
    }
  }

  Codec root() {
    return root;
  }

  int layoutCount() {
    return layouts.size();
  }

  private Codec codec(JavaType type) {
    if (type.nesting() > WireType.MAX_NESTING) {
      throw new Fault(
          "its type arguments nest deeper than %d levels. Use a type that does not grow."
              .formatted(WireType.MAX_NESTING));
    }
    Class<?> raw = type.raw();
    Scalar scalar = Scalars.forClass(raw);
    if (scalar != null) {
      return new ScalarCodec(scalar, raw);
    }
    if (raw.isEnum()) {
      return new EnumCodec(raw);
    }
    return isContainer(raw) ? containerCodec(raw, type.arguments()) : objectCodec(type);
  }

  private Codec containerCodec(Class<?> raw, List<JavaType> arguments) {
    JavaType first = arguments.get(0);
    if (raw == Optional.class) {
      return new OptionalCodec(codec(first));
    }
    if (Containers.isMap(raw)) {
      var factory = Containers.mapFactory(raw, first.raw());
      return new MapCodec(raw, codec(first), codec(arguments.get(1)), factory);
    }
    var factory = Containers.collectionFactory(raw.isArray() ? List.class : raw, first.raw());
    return new CollectionCodec(raw, codec(first), factory);
  }

  private ObjectCodec objectCodec(JavaType type) {
    return objectCodecs.computeIfAbsent(
        type,
        key -> {
          var codec = new ObjectCodec(type.raw());
          pending.push(new Pending(codec, type, path));
          return codec;
        });
  }

  private void complete(Pending next) {
    path = next.path();
    for (Class<?> allowed : classesFor(next.type().raw())) {
      JavaType type = next.type().narrowTo(allowed);
      Layout layout = layouts.get(type);
      if (layout == null) {
        layout = layout(type, next.path());
        layouts.put(type, layout);
      }
      path = next.path();
      next.codec().allow(layout, isBuiltIn(allowed));
    }
  }

  private Layout layout(JavaType type, String ownerPath) {
    int id = layouts.size();
    if (isBuiltIn(type.raw())) {
      return Layout.wrapping(id, type.raw(), codec(type));
    }
    return new ClassScanner(
            type,
            (name, fieldType) -> {
              path = ownerPath + "." + name;
              Codec codec = codec(fieldType);
              path = ownerPath;
              return codec;
            })
        .scan(id);
  }

  /** Sorted, so that the order in which the classes were given has no effect. */
  private List<Class<?>> classesFor(Class<?> declared) {
    Set<Class<?>> known = new HashSet<>(given);
    addWithPermitted(declared, known);
    List<Class<?>> classes = new ArrayList<>(known);
    classes.removeIf(c -> !declared.isAssignableFrom(c) || !(isBuiltIn(c) || isConcrete(c)));
    if (classes.isEmpty() || (declared == Object.class && onlyRootGiven)) {
      throw new Fault(
          ("no class is known for %s. Declare a concrete or sealed type, or pass the classes that"
                  + " it may hold to Serdes.kryo.")
              .formatted(declared.getName()));
    }
    classes.sort(Comparator.comparing(Class::getName));
    return classes;
  }

  private static void addWithPermitted(Class<?> type, Set<Class<?>> classes) {
    if (classes.add(Scalar.boxed(type)) && type.isSealed() && !isBuiltIn(type)) {
      for (Class<?> permitted : type.getPermittedSubclasses()) {
        addWithPermitted(permitted, classes);
      }
    }
  }

  private static boolean isConcrete(Class<?> type) {
    return type != Object.class && !Modifier.isAbstract(type.getModifiers());
  }

  private static boolean isBuiltIn(Class<?> type) {
    return Scalars.forClass(type) != null || type.isEnum() || isContainer(type);
  }

  private static boolean isContainer(Class<?> type) {
    return type.isArray()
        || type == Optional.class
        || Containers.isCollection(type)
        || Containers.isMap(type);
  }
}
