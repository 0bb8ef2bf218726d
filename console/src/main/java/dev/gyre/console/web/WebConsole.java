package dev.gyre.console.web;

import dev.gyre.broker.Broker;
import dev.gyre.console.http.Routes;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Adds the console to a broker's routes. */
public final class WebConsole {

  record Session(int broker, @Nullable String user) {}

  private WebConsole() {}

  public static void addTo(Routes routes, Broker broker, Clients clients) {
    Assets.addTo(routes);
    Map<String, Function<Call, Object>> answers =
        Map.ofEntries(
            Map.entry("session", call -> new Session(broker.id(), call.user())),
            Map.entry("health", ClusterViews::health),
            Map.entry("brokers", ClusterViews::brokers),
            Map.entry("ring", RingViews::layout),
            Map.entry("owner", RingViews::owner),
            Map.entry("moves", MoveViews::moves),
            Map.entry("preview", MoveViews::preview),
            Map.entry("topics", call -> call.admin().listTopics()),
            Map.entry("topic", TopicView::of),
            Map.entry("topic-totals", call -> TopicView.of(call).totals()),
            Map.entry("groups", call -> call.admin().listGroups()),
            Map.entry("group", GroupView::of),
            Map.entry("group-totals", call -> GroupView.of(call).totals()),
            Map.entry("messages", MessagePage::of),
            Map.entry("message", MessageView::of));
    answers.forEach(
        (name, answer) ->
            routes.add(
                "/api/" + name, request -> Json.of(answer.apply(new Call(request, clients)))));
  }
}
