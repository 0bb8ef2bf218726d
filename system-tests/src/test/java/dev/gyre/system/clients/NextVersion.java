package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.zookeeper.FormatVersion;
import java.io.Closeable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.tools.ToolProvider;

/**
 * A Gyre with one more format version, in which a checkpoint is Base64. It is today's source with
 * the edits that such a release would make, compiled and loaded beside today's classes.
 */
final class NextVersion implements Closeable {
  static final int FORMAT = FormatVersion.newest() + 1;

  /** What its checkpoints start with, once the cluster's version has been raised. */
  static final int CHECKPOINT_FORMAT = 1000;

  private static final String CHECKPOINT_CODE =
      """
      private static byte[] asOf(int version, byte[] old) throws IOException {
        return version < %1$d
            ? old
            : CheckedFile.encode(%2$d, out -> out.write(java.util.Base64.getEncoder().encode(old)));
      }

      private static DataInput readEither(Path file) throws IOException {
        byte[] bytes = java.nio.file.Files.readAllBytes(file);
        if (java.nio.ByteBuffer.wrap(bytes).getInt() != %2$d) {
          return CheckedFile.read(file, FORMAT);
        }
        byte[] old =
            java.util.Base64.getDecoder().decode(java.util.Arrays.copyOfRange(bytes, 4, bytes.length - 4));
        return new java.io.DataInputStream(new java.io.ByteArrayInputStream(old, 4, old.length - 8));
      }

      """
          .formatted(FORMAT, CHECKPOINT_FORMAT);

  private final URLClassLoader loader;

  NextVersion(Path scratch) throws IOException {
    Files.createDirectories(scratch);
    Path version =
        edit(
            "zookeeper/src/main/java/dev/gyre/zookeeper/FormatVersion.java",
            scratch,
            Map.of("return " + FormatVersion.newest() + ";", "return " + FORMAT + ";"));
    Path checkpoint =
        edit(
            "broker/src/main/java/dev/gyre/broker/store/Checkpoint.java",
            scratch,
            Map.of(
                "layout.checkpoint(), content)",
                "layout.checkpoint(), asOf(directory.formatVersion(), content))",
                "CheckedFile.read(layout.checkpoint(), FORMAT)",
                "readEither(layout.checkpoint())",
                "JournalPosition position() {",
                CHECKPOINT_CODE + "JournalPosition position() {"));
    String[] javac = {
      "-proc:none",
      "-cp",
      System.getProperty("java.class.path"),
      "-d",
      "" + scratch,
      "" + version,
      "" + checkpoint
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).isZero();
    loader =
        new OwnBroker(
            scratch.toUri().toURL(), originOf(Broker.class), originOf(FormatVersion.class));
  }

  /** Starts one of its brokers. */
  AutoCloseable start(Map<String, String> given) throws ReflectiveOperationException {
    Class<?> settings = loader.loadClass(BrokerSettings.class.getName());
    return (AutoCloseable)
        loader
            .loadClass(Broker.class.getName())
            .getMethod("start", settings)
            .invoke(null, settings.getMethod("of", Map.class).invoke(null, given));
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private static Path edit(String source, Path scratch, Map<String, String> edits)
      throws IOException {
    Path file = Path.of("..", source);
    String text = Files.readString(file);
    for (Map.Entry<String, String> edit : edits.entrySet()) {
      assertThat(text).containsOnlyOnce(edit.getKey());
      text = text.replace(edit.getKey(), edit.getValue());
    }
    return Files.writeString(scratch.resolve(file.getFileName()), text);
  }

  private static URL originOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  /** Has classes of its own for all that it can find, and shares the libraries. */
  private static final class OwnBroker extends URLClassLoader {
    OwnBroker(URL... path) {
      super(path, NextVersion.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      return findResource(name.replace('.', '/') + ".class") == null
          ? super.loadClass(name, resolve)
          : findClass(name);
    }
  }
}
