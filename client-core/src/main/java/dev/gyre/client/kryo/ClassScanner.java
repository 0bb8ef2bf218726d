package dev.gyre.client.kryo;

import dev.gyre.client.kryo.Layout.Creator;
import dev.gyre.client.kryo.Layout.Property;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Finds the layout of a record or a plain class, or says why it has none. */
final class ClassScanner {
  private final JavaType type;
  private final Class<?> raw;
  private final BiFunction<String, JavaType, Codec> fieldCodecs;
  private final List<Field> fields = new ArrayList<>();
  private final List<Property> properties = new ArrayList<>();
  private final Map<Integer, Field> byNameHash = new HashMap<>();

  ClassScanner(JavaType type, BiFunction<String, JavaType, Codec> fieldCodecs) {
    this.type = type;
    this.raw = type.raw();
    this.fieldCodecs = fieldCodecs;
  }

  Layout scan(int id) {
    try {
      Creator creator = raw.isRecord() ? scanRecord() : scanPlainClass();
      return new Layout(id, raw, properties, creator);
    } catch (ReflectiveOperationException e) {
      throw new Fault(e.toString(), e);
    }
  }

  private Creator scanRecord() throws ReflectiveOperationException {
    for (RecordComponent component : raw.getRecordComponents()) {
      add(type, raw.getDeclaredField(component.getName()));
    }
    Constructor<?> constructor =
        open(
            raw.getDeclaredConstructor(
                fields.stream().map(Field::getType).toArray(Class<?>[]::new)));
    return values -> {
      for (int i = 0; i < values.length; i++) {
        if (values[i] == Layout.ABSENT) {
          values[i] = properties.get(i).codec().absent();
        }
      }
      return constructor.newInstance(values);
    };
  }

  private Creator scanPlainClass() {
    if (raw.isAnonymousClass() || (raw.isMemberClass() && !Modifier.isStatic(raw.getModifiers()))) {
      throw needsEnclosingState();
    }
    for (JavaType level = type;
        level.raw() != Object.class;
        level = level.resolve(level.raw().getGenericSuperclass())) {
      addFieldsOf(level);
    }
    Blank blank = blank();
    return values -> {
      Object instance = blank.create();
      for (int i = 0; i < values.length; i++) {
        Field field = fields.get(i);
        if (values[i] != Layout.ABSENT) {
          field.set(instance, values[i]);
        } else if (field.get(instance) == null) {
          field.set(instance, properties.get(i).codec().absent());
        }
      }
      return instance;
    };
  }

  private void addFieldsOf(JavaType level) {
    ClassLoader loader = level.raw().getClassLoader();
    boolean inJdk = loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    for (Field field : level.raw().getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        continue;
      }
      // Even if it is transient: the JDK's collections keep their contents in such fields.
      if (inJdk) {
        throw unsupported(level.raw());
      }
      if (Modifier.isTransient(field.getModifiers())) {
        continue;
      }
      if (field.isSynthetic()) {
        throw needsEnclosingState();
      }
      add(level, field);
    }
    // Reflection hides the fields of some JDK classes.
    if (inJdk && level.raw() == raw) {
      throw unsupported(raw);
    }
  }

  private void add(JavaType owner, Field field) {
    String name = field.getName();
    Field namesake = byNameHash.put(WireType.hash(name), field);
    if (namesake != null) {
      throw new Fault(
          "%s and %s are stored under one name. Rename one.".formatted(namesake, field));
    }
    Codec codec = fieldCodecs.apply(name, owner.resolve(field.getGenericType()));
    properties.add(
        new Property(name, fields.size(), field.getType().isPrimitive(), codec, open(field)::get));
    fields.add(field);
  }

  private interface Blank {
    Object create() throws ReflectiveOperationException;
  }

  private Blank blank() {
    for (Constructor<?> constructor : raw.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0) {
        return open(constructor)::newInstance;
      }
    }
    ObjectInstantiator<?> instantiator = new StdInstantiatorStrategy().newInstantiatorOf(raw);
    return instantiator::newInstance;
  }

  private <T extends AccessibleObject> T open(T member) {
    if (!member.trySetAccessible()) {
      throw new Fault(
          "%s is closed to reflection. Open its package in module-info.java.".formatted(member));
    }
    return member;
  }

  private Fault unsupported(Class<?> jdkClass) {
    return new Fault(
        ("%s is not a supported JDK class. Hold its data in a record, a string or a plain"
                + " collection, or mark the field transient.")
            .formatted(
                jdkClass == raw
                    ? raw.getName()
                    : jdkClass.getName() + ", which " + raw.getName() + " extends,"));
  }

  private Fault needsEnclosingState() {
    return new Fault(
        raw.getName() + " depends on the code around it. Make it a static class or a record.");
  }
}
