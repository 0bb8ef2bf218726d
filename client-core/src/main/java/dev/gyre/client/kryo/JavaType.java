package dev.gyre.client.kryo;

import static java.util.Collections.nCopies;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A declared type with its variables and wildcards replaced. One that nothing binds becomes its
 * bound.
 *
 * @param arguments one per type parameter, or the component type of an array
 */
record JavaType(Class<?> raw, List<JavaType> arguments) {
  static JavaType of(Class<?> raw) {
    return bind(raw, Map.of());
  }

  private static JavaType bind(Class<?> raw, Map<Type, JavaType> bindings) {
    if (raw.isArray()) {
      return arrayOf(of(raw.componentType()));
    }
    return new JavaType(
        raw, Arrays.stream(raw.getTypeParameters()).map(v -> resolve(v, bindings)).toList());
  }

  private static JavaType arrayOf(JavaType component) {
    return new JavaType(component.raw.arrayType(), List.of(component));
  }

  /** The type of something that {@link #raw} declares: a field or a direct supertype. */
  JavaType resolve(Type declared) {
    Map<Type, JavaType> bindings = new HashMap<>();
    TypeVariable<?>[] variables = raw.getTypeParameters();
    for (int i = 0; i < variables.length; i++) {
      bindings.put(variables[i], arguments.get(i));
    }
    return resolve(declared, bindings);
  }

  private static JavaType resolve(Type type, Map<Type, JavaType> bindings) {
    if (type instanceof ParameterizedType generic) {
      var raw = (Class<?>) generic.getRawType();
      Type[] actual = generic.getActualTypeArguments();
      var arguments = new ArrayList<JavaType>();
      for (int i = 0; i < actual.length; i++) {
        JavaType argument = resolve(actual[i], bindings);
        boolean unbounded = argument.raw == Object.class;
        arguments.add(unbounded ? resolve(raw.getTypeParameters()[i], Map.of()) : argument);
      }
      return new JavaType(raw, arguments);
    }
    if (type instanceof GenericArrayType array) {
      return arrayOf(resolve(array.getGenericComponentType(), bindings));
    }
    if (type instanceof WildcardType wildcard) {
      return resolve(wildcard.getUpperBounds()[0], bindings);
    }
    if (type instanceof TypeVariable<?> variable) {
      JavaType bound = bindings.get(variable);
      return bound != null ? bound : erased(variable);
    }
    return of((Class<?>) type);
  }

  /** Drops the arguments of the bound, which may name the variable again. */
  private static JavaType erased(Type type) {
    if (type instanceof TypeVariable<?> variable) {
      return erased(variable.getBounds()[0]);
    }
    Class<?> raw = rawClass(type);
    return new JavaType(raw, nCopies(raw.getTypeParameters().length, of(Object.class)));
  }

  private static Class<?> rawClass(Type type) {
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  /** Infers a subclass's arguments: {@code Ok<String>} from {@code Result<String>}. */
  JavaType narrowTo(Class<?> subclass) {
    if (subclass == raw) {
      return this;
    }
    Map<Type, JavaType> bindings = new HashMap<>();
    var supertypes = new ArrayList<>(List.of(subclass.getGenericInterfaces()));
    if (subclass.getGenericSuperclass() != null) {
      supertypes.add(subclass.getGenericSuperclass());
    }
    for (Type supertype : supertypes) {
      if (raw != Object.class && raw.isAssignableFrom(rawClass(supertype))) {
        match(supertype, narrowTo(rawClass(supertype)), bindings);
      }
    }
    return bind(subclass, bindings);
  }

  private static void match(Type pattern, JavaType actual, Map<Type, JavaType> bindings) {
    if (pattern instanceof TypeVariable<?> && actual.raw != Object.class) {
      bindings.put(pattern, actual);
    } else if (pattern instanceof ParameterizedType generic
        && actual.raw.equals(generic.getRawType())) {
      Type[] patterns = generic.getActualTypeArguments();
      for (int i = 0; i < patterns.length; i++) {
        match(patterns[i], actual.arguments.get(i), bindings);
      }
    }
  }

  int nesting() {
    return arguments.stream().mapToInt(argument -> argument.nesting() + 1).max().orElse(0);
  }
}
