package dev.gyre.zookeeper;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A node's bytes: a JSON object of its fields and {@code "format"}. Its path tells its kind. */
final class NodeFormat {
  private static final int FORMAT = 1;
  private static final String FORMAT_FIELD = "format";

  private static final String ID = "/[0-9a-f-]{36}";

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  private static final Map<Pattern, Class<? extends Node>> KINDS =
      Map.ofEntries(
          kind(IdentityNode.PATH, IdentityNode.class),
          kind(RingNode.PATH, RingNode.class),
          kind(HistoryNode.PATH, HistoryNode.class),
          kind(ChangesNode.PATH, ChangesNode.class),
          kind(HistoryNode.PATH + "/\\d+", KeptNode.class),
          kind(SettingsNode.PATH, SettingsNode.class),
          kind(RebalanceNode.PATH, RebalanceNode.class),
          kind(ControllerNode.PATH, ControllerNode.class),
          kind(BindingNode.PARENT + "/\\d+", BindingNode.class),
          kind(RegistrationNode.PARENT + "/\\d+-[0-9a-f]+", RegistrationNode.class),
          kind(CatalogNode.PATH, CatalogNode.class),
          kind(CatalogNode.PATH + ID, TopicNode.class),
          kind(CatalogNode.PATH + ID + "/\\d+", PartitionNode.class),
          kind(DropNode.PARENT + ID, DropNode.class),
          kind(UserCountNode.PATH, UserCountNode.class),
          kind(UserCountNode.PATH + "/[^/]+", UserNode.class));

  private NodeFormat() {}

  private static Map.Entry<Pattern, Class<? extends Node>> kind(
      String path, Class<? extends Node> kind) {
    return Map.entry(Pattern.compile(path), kind);
  }

  /** The kind of node that the mirror expects at this path, if any. */
  static Optional<Class<? extends Node>> kindAt(String path) {
    return KINDS.entrySet().stream()
        .filter(kind -> kind.getKey().matcher(path).matches())
        .findAny()
        .map(Map.Entry::getValue);
  }

  static byte[] encode(Node node) {
    ObjectNode fields = JSON.createObjectNode().put(FORMAT_FIELD, FORMAT);
    fields.setAll(JSON.<ObjectNode>valueToTree(node));
    try {
      return JSON.writeValueAsBytes(fields);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T extends Node> T decode(String fullPath, byte @Nullable [] data, Class<T> kind) {
    try {
      JsonNode fields = JSON.readTree(data == null ? new byte[0] : data);
      int format = fields.path(FORMAT_FIELD).asInt();
      if (format > FORMAT) {
        throw StoreException.unusable(
            "ZooKeeper's node %s has format %d, and this Gyre reads up to %d. Run a newer Gyre."
                .formatted(fullPath, format, FORMAT),
            null);
      }
      if (format < 1) {
        throw notGyres(fullPath, null);
      }
      ((ObjectNode) fields).remove(FORMAT_FIELD);
      return JSON.treeToValue(fields, kind);
    } catch (IOException e) {
      throw notGyres(fullPath, e);
    }
  }

  private static StoreException notGyres(String fullPath, @Nullable Throwable cause) {
    return StoreException.unusable(
        "ZooKeeper's node "
            + fullPath
            + " holds something that Gyre did not write. Restore it, or for a new cluster add a"
            + " /chroot to the ZooKeeper address.",
        cause);
  }
}
