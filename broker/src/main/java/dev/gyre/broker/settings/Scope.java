package dev.gyre.broker.settings;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** What a setting applies to. No name is in two scopes. */
public enum Scope {
  BROKER("gyre broker --set"),
  CLUSTER("gyre config set"),
  TOPIC("gyre topic alter NAME --set");

  private static final int MAX_COMPARED_CHARS = 64;

  private final String command;

  Scope(String command) {
    this.command = command;
  }

  /** The scope that has a setting of this name. */
  public static Optional<Scope> of(String key) {
    return Arrays.stream(values()).filter(scope -> scope.find(key).isPresent()).findFirst();
  }

  /**
   * The scope of a key that must be in one of the given scopes.
   *
   * @throws GyreException with {@code INVALID_SETTING}, naming the key's scope or the nearest key
   */
  public static Scope among(String key, Scope... allowed) {
    List<Scope> scopes = List.of(allowed);
    Scope scope = of(key).orElseThrow(() -> unknown(key, scopes));
    if (!scopes.contains(scope)) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "%s is a %s setting. Set it with `%s %s=VALUE`."
              .formatted(key, scope.noun(), scope.command, key));
    }
    return scope;
  }

  /** This scope's settings, in the order of the reference page. */
  public List<Setting<?>> settings() {
    return switch (this) {
      case BROKER -> BrokerSettings.ALL;
      case CLUSTER -> ClusterSettings.ALL;
      case TOPIC -> TopicSettings.ALL;
    };
  }

  /**
   * Checks that the key is in this scope and allows the value.
   *
   * @throws GyreException with {@code INVALID_SETTING} otherwise
   */
  public void check(String key, String value) {
    among(key, this).find(key).orElseThrow().parse(value);
  }

  /** Every setting of this scope that has a value: the given one, or else its default. */
  public Map<String, String> withDefaults(Map<String, String> given) {
    Map<String, String> all = new LinkedHashMap<>();
    for (Setting<?> setting : settings()) {
      Optional.ofNullable(given.get(setting.name()))
          .or(setting::defaultText)
          .ifPresent(value -> all.put(setting.name(), value));
    }
    return all;
  }

  String noun() {
    return name().toLowerCase(Locale.ROOT);
  }

  private Optional<Setting<?>> find(String key) {
    return settings().stream().filter(setting -> setting.name().equals(key)).findFirst();
  }

  private static GyreException unknown(String key, List<Scope> scopes) {
    String typed = StringUtils.left(key, MAX_COMPARED_CHARS).toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    List<String> names =
        scopes.stream().flatMap(scope -> scope.settings().stream()).map(Setting::name).toList();
    String advice =
        names.stream()
            .filter(name -> distance.apply(typed, name) <= name.length() / 2)
            .min(Comparator.comparing(name -> distance.apply(typed, name)))
            .map("Did you mean %s?"::formatted)
            .orElse("The settings here are " + String.join(", ", names) + ".");
    return new GyreException(
        ErrorCode.INVALID_SETTING, "There is no setting " + Text.quote(key) + ". " + advice);
  }
}
