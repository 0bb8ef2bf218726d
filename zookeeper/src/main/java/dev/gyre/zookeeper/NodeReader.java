package dev.gyre.zookeeper;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Reads many nodes with requests in flight together. It holds one session's handle, where Curator
 * would move on to the next session unnoticed and so lose the mirror's watch.
 */
record NodeReader(Session session, ZooKeeper handle) {
  private static final int MAX_IN_FLIGHT = 500;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Content(byte @Nullable [] data, Stat stat) {}

  static NodeReader on(Session session) {
    session.requireConnected();
    return new NodeReader(
        session, session.call(session.curator().getZookeeperClient()::getZooKeeper));
  }

  /** Returns once this session has been told of every write that was committed before the call. */
  void sync() {
    ask(
        List.of(IdentityNode.PATH),
        (String path, CompletableFuture<Optional<String>> answer) ->
            handle.sync(path, (code, at, context) -> settle(answer, code, at, () -> at), null));
  }

  /** Those of the nodes that exist and are of a known kind, by path. */
  Map<String, Stored<?>> read(List<String> paths) {
    return decode(contents(paths));
  }

  /** Every node of a known kind, by path. */
  Map<String, Stored<?>> readAll() {
    Map<String, Stored<?>> nodes = new HashMap<>();
    List<String> level =
        List.of(
            IdentityNode.PATH,
            RingNode.PATH,
            HistoryNode.PATH,
            SettingsNode.PATH,
            RebalanceNode.PATH,
            ControllerNode.PATH,
            CatalogNode.PATH,
            BindingNode.PARENT,
            RegistrationNode.PARENT,
            DropNode.PARENT,
            UserCountNode.PATH);
    while (!level.isEmpty()) {
      Map<String, Content> contents = contents(level);
      nodes.putAll(decode(contents));
      contents.remove(IdentityNode.PATH);
      contents.values().removeIf(content -> content.stat().getNumChildren() == 0);
      level = children(List.copyOf(contents.keySet()));
    }
    return nodes;
  }

  /** The reserved names, by path, which are of no kind that the mirror knows. */
  Map<String, Stored<?>> readNames() {
    Map<String, Stored<?>> names = new HashMap<>();
    contents(children(List.of(NameNode.PARENT)))
        .forEach(
            (path, content) ->
                names.put(
                    path,
                    new Stored<>(
                        NodeFormat.decode(session.root() + path, content.data(), NameNode.class),
                        content.stat().getVersion())));
    return names;
  }

  private Map<String, Stored<?>> decode(Map<String, Content> contents) {
    Map<String, Stored<?>> nodes = new HashMap<>();
    contents.forEach(
        (path, content) ->
            NodeFormat.kindAt(path)
                .map(kind -> NodeFormat.decode(session.root() + path, content.data(), kind))
                .ifPresent(
                    node -> nodes.put(path, new Stored<>(node, content.stat().getVersion()))));
    return nodes;
  }

  private Map<String, Content> contents(List<String> paths) {
    return ask(
        paths,
        (path, answer) ->
            handle.getData(
                path,
                false,
                (code, at, context, data, stat) ->
                    settle(answer, code, at, () -> new Content(data, stat)),
                null));
  }

  List<String> children(List<String> parents) {
    Map<String, List<String>> names =
        ask(
            parents,
            (path, answer) ->
                handle.getChildren(
                    path,
                    false,
                    (code, at, context, found) -> settle(answer, code, at, () -> found),
                    null));
    List<String> paths = new ArrayList<>();
    names.forEach((parent, found) -> found.forEach(name -> paths.add(parent + "/" + name)));
    return paths;
  }

  <T> Map<String, T> ask(
      List<String> paths, BiConsumer<String, CompletableFuture<Optional<T>>> request) {
    Map<String, T> results = new HashMap<>();
    for (int from = 0; from < paths.size(); from += MAX_IN_FLIGHT) {
      Map<String, CompletableFuture<Optional<T>>> answers = new HashMap<>();
      for (String path : paths.subList(from, Math.min(paths.size(), from + MAX_IN_FLIGHT))) {
        CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
        answers.put(path, answer);
        request.accept(session.root() + path, answer);
      }
      answers.forEach(
          (path, answer) ->
              session
                  .call(() -> answer.get(Session.PATIENCE.toMillis(), TimeUnit.MILLISECONDS))
                  .ifPresent(value -> results.put(path, value)));
    }
    return results;
  }

  static <T> void settle(
      CompletableFuture<Optional<T>> answer, int code, String path, Supplier<T> value) {
    switch (Code.get(code)) {
      case OK -> answer.complete(Optional.of(value.get()));
      case NONODE -> answer.complete(Optional.empty());
      default -> answer.completeExceptionally(KeeperException.create(Code.get(code), path));
    }
  }
}
