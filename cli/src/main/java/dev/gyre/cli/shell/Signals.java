package dev.gyre.cli.shell;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/**
 * Turns SIGTERM and SIGINT into a request to stop. A shutdown hook would not do: it cannot choose
 * the exit code, and it would close a broker while the libraries' own hooks close what it uses.
 */
final class Signals {
  /** Wrappers such as {@code timeout} pass a signal on twice. A person takes longer than this. */
  private static final long ECHO_NANOS = 1_000_000_000;

  private static final CompletableFuture<Long> FIRST_NANOS = new CompletableFuture<>();

  static {
    handle("TERM", () -> FIRST_NANOS.complete(System.nanoTime()));
    handle("INT", Signals::onCtrlC);
  }

  private Signals() {}

  static CompletableFuture<Void> stopRequested() {
    return FIRST_NANOS.thenAccept(unused -> {});
  }

  private static void onCtrlC() {
    long now = System.nanoTime();
    if (!FIRST_NANOS.complete(now) && now - FIRST_NANOS.join() > ECHO_NANOS) {
      System.err.println("gyre: Interrupted again, so not waiting for a clean end.");
      Runtime.getRuntime().halt(1);
    }
  }

  /** The JDK exports sun.misc.Signal for this use, but javac's warning about it cannot be muted. */
  private static void handle(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      InvocationHandler onSignal =
          (proxy, method, args) -> {
            action.run();
            return null;
          };
      Object handler =
          Proxy.newProxyInstance(
              Signals.class.getClassLoader(), new Class<?>[] {handlerType}, onSignal);
      signal
          .getMethod("handle", signal, handlerType)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM does not let a program handle signals.", e);
    }
  }
}
