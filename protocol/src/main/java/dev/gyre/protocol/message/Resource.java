package dev.gyre.protocol.message;

import dev.gyre.protocol.Groups;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What a right is to.
 *
 * @param name a name or the start of one, by the kind. The empty prefix covers every name.
 */
public record Resource(Kind kind, String name) {
  public static final Resource CLUSTER = new Resource(Kind.CLUSTER, "");

  /** How the name is to be read. */
  public enum Kind {
    CLUSTER,
    TOPIC,
    TOPIC_PREFIX,
    GROUP,
    GROUP_PREFIX;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public static Resource topic(String name) {
    return new Resource(Kind.TOPIC, name);
  }

  public static Resource topicPrefix(String prefix) {
    return new Resource(Kind.TOPIC_PREFIX, prefix);
  }

  public static Resource group(String name) {
    return new Resource(Kind.GROUP, name);
  }

  public static Resource groupPrefix(String prefix) {
    return new Resource(Kind.GROUP_PREFIX, prefix);
  }

  /** Each of these rights to it. */
  public List<Acl> acls(Right... rights) {
    return Stream.of(rights).map(right -> new Acl(right, this)).toList();
  }

  /** Whether it stands for all that the other does. */
  boolean covers(Resource other) {
    return equals(other)
        || switch (kind) {
          case TOPIC_PREFIX ->
              (other.kind == kind || other.kind == Kind.TOPIC) && other.name.startsWith(name);
          case GROUP_PREFIX ->
              (other.kind == kind || other.kind == Kind.GROUP) && other.name.startsWith(name);
          default -> false;
        };
  }

  /** As the option of {@code gyre acl} that names it, quoted for a shell. */
  @Override
  public String toString() {
    // A request can carry any text for a name, and a refusal repeats this.
    boolean isPossible =
        name.length() <= Groups.MAX_NAME_CHARS
            && name.codePoints().noneMatch(Character::isISOControl);
    String word =
        !isPossible
            ? "NAME"
            : name.matches("[\\w.-]+") ? name : "'" + name.replace("'", "'\\''") + "'";
    return "--" + kind + (kind == Kind.CLUSTER ? "" : " " + word);
  }
}
