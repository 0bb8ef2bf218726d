package dev.gyre.cli.shell;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Turns SIGTERM and SIGINT into a request to stop. A shutdown hook would not do: it cannot choose
 * the exit code, and it would close a broker while the libraries' own hooks close what it uses.
 */
final class Signals {
  private static final CompletableFuture<Void> STOP = new CompletableFuture<>();

  static {
    InvocationHandler onSignal =
        (proxy, method, args) -> {
          if (!STOP.complete(null)) {
            System.err.println("gyre: Told twice to stop, so not waiting for a clean end.");
            Runtime.getRuntime().halt(1);
          }
          return null;
        };
    // The JDK exports sun.misc.Signal for this use, but javac's warning about it cannot be muted.
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(
              Signals.class.getClassLoader(), new Class<?>[] {handlerType}, onSignal);
      for (String name : List.of("TERM", "INT")) {
        signal
            .getMethod("handle", signal, handlerType)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM does not let a program handle signals.", e);
    }
  }

  private Signals() {}

  static CompletableFuture<Void> stopRequested() {
    return STOP.copy();
  }
}
