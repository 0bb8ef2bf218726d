package dev.gyre.kafka.conformance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Spells out every field of a reply, as in {@code topics[a].partitions[0].errorCode}. It leaves out
 * messages, and replaces what two brokers cannot agree on: ids and ports.
 */
final class Fields {
  private static final Pattern RANDOM =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** What tells the elements of a list apart. Their order means nothing. */
  private static final Set<String> KEYS =
      Set.of(
          "name",
          "topic",
          "index",
          "partition",
          "partitionIndex",
          "groupId",
          "memberId",
          "key",
          "nodeId",
          "brokerId",
          "apiKey",
          "resourceName");

  private static final Set<String> SKIPPED =
      Set.of(
          "errorMessage",
          "batchIndexErrorMessage",
          "documentation",
          "next",
          "prev",
          "_unknownTaggedFields");

  /** Member ids, numbered as they appear. */
  private final Map<String, String> aliases = new HashMap<>();

  SortedMap<String, String> of(Message reply) {
    var fields = new TreeMap<String, String>();
    membersOf(reply).forEach((name, value) -> add(fields, name, name, value));
    return fields;
  }

  private void add(Map<String, String> fields, String path, String name, Object value) {
    if (value == null && name.equals("abortedTransactions")) {
      // Kafka sends null or an empty list, by the path that a fetch has taken. Both mean none.
      add(fields, path, name, List.of());
    } else if (value instanceof Message message) {
      membersOf(message).forEach((inner, part) -> add(fields, path + "." + inner, inner, part));
    } else if (value instanceof Collection<?> list
        && list.stream().allMatch(Message.class::isInstance)) {
      var taken = new HashSet<String>();
      for (Object element : list) {
        String key =
            membersOf((Message) element).entrySet().stream()
                .filter(member -> KEYS.contains(member.getKey()))
                .findFirst()
                .map(member -> textOf("", member.getValue()))
                .orElse("");
        while (!taken.add(key)) {
          key += "'";
        }
        add(fields, path + "[" + key + "]", name, element);
      }
      fields.put(path + ".size", "" + list.size());
    } else {
      fields.put(path, textOf(name, value));
    }
  }

  private String textOf(String name, Object value) {
    if (value instanceof MemoryRecords records) {
      return describe(records);
    } else if (value instanceof byte[] bytes) {
      return new String(bytes, ISO_8859_1);
    } else if (value instanceof Uuid id) {
      return id.equals(Uuid.ZERO_UUID) ? "none" : "some";
    } else if (name.endsWith("rrorCode")) {
      return Errors.forCode((short) value).name();
    } else if (name.matches("port|producerId|clusterId")
        && value != null
        && !value.toString().matches("-1|")) {
      return "some";
    }
    return RANDOM
        .matcher(String.valueOf(value))
        .replaceAll(id -> aliases.computeIfAbsent(id.group(), unused -> "#" + aliases.size()));
  }

  /**
   * The checksum stands for the content. A batch that is cut short is not there, as for clients.
   */
  private static String describe(MemoryRecords records) {
    var batches = new ArrayList<String>();
    for (var batch : records.batches()) {
      batch.ensureValid();
      batches.add(
          "%d-%d epoch %d crc %x"
              .formatted(
                  batch.baseOffset(),
                  batch.lastOffset(),
                  batch.partitionLeaderEpoch(),
                  batch.checksum()));
    }
    return batches.toString();
  }

  private static Map<String, Object> membersOf(Message message) {
    var members = new LinkedHashMap<String, Object>();
    for (Field field : message.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && !SKIPPED.contains(field.getName())) {
        field.setAccessible(true);
        try {
          members.put(field.getName(), field.get(message));
        } catch (IllegalAccessException e) {
          throw new AssertionError(e);
        }
      }
    }
    return members;
  }
}
