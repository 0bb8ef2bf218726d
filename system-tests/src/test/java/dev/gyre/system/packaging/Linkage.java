package dev.gyre.system.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Finds what the JVM would find missing only on the day that a rare path is taken. */
final class Linkage {
  /** A class or member in a constant pool, as javap prints it: owner, name and descriptor. */
  private static final Pattern REFERENCE =
      Pattern.compile(
          "= (?:Class|\\w+ref) .*// (io/netty/[\\w/$]+)(?:\\.\"?([^\":]+)\"?:(\\S+))?$",
          Pattern.MULTILINE);

  private Linkage() {}

  /** The classes and members of Netty that Gyre's jars among these use, and that none has. */
  static List<String> missingFromNetty(List<Path> jars) throws IOException {
    var urls = new ArrayList<URL>();
    var pools = new StringWriter();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
      if (jar.getFileName().toString().startsWith("gyre-")) {
        disassemble(jar, new PrintWriter(pools));
      }
    }
    List<MatchResult> references = REFERENCE.matcher(pools.toString()).results().toList();
    assertThat(references).anyMatch(reference -> "writeAndFlush".equals(reference.group(2)));
    try (var loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      return references.stream()
          .filter(found -> !exists(loader, found.group(1), found.group(2), found.group(3)))
          .map(MatchResult::group)
          .toList();
    }
  }

  private static void disassemble(Path jar, PrintWriter out) throws IOException {
    try (var file = new JarFile(jar.toFile())) {
      Stream<String> classes =
          file.stream()
              .filter(entry -> entry.getName().endsWith(".class"))
              .map(entry -> "jar:" + jar.toUri() + "!/" + entry.getName());
      String[] arguments = Stream.concat(Stream.of("-v"), classes).toArray(String[]::new);
      assertThat(ToolProvider.findFirst("javap").orElseThrow().run(out, out, arguments)).isZero();
    }
  }

  private static boolean exists(ClassLoader loader, String owner, String name, String descriptor) {
    try {
      Class<?> type = Class.forName(owner.replace('/', '.'), false, loader);
      return name == null || has(type, name, descriptor);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static boolean has(Class<?> type, String name, String descriptor) {
    if (name.equals("<init>")) {
      return Stream.of(type.getDeclaredConstructors())
          .map(made -> MethodType.methodType(void.class, made.getParameterTypes()))
          .anyMatch(signature -> signature.descriptorString().equals(descriptor));
    }
    return Stream.concat(
                Stream.of(type.getDeclaredMethods()).map(Linkage::signature),
                Stream.of(type.getDeclaredFields())
                    .map(field -> field.getName() + field.getType().descriptorString()))
            .anyMatch((name + descriptor)::equals)
        || Stream.concat(
                Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .anyMatch(parent -> has(parent, name, descriptor));
  }

  private static String signature(Method method) {
    var type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    return method.getName() + type.descriptorString();
  }
}
