package dev.gyre.protocol.message;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What an operator wants changed on the ring.
 *
 * @param drain brokers to empty and take off the ring
 * @param undrain drained brokers to put back
 * @param weights by broker
 */
public record RingChange(List<Integer> drain, List<Integer> undrain, Map<Integer, Double> weights)
    implements Control {
  public static final RingChange NONE = new RingChange(List.of(), List.of(), Map.of());

  public RingChange {
    drain = List.copyOf(drain);
    undrain = List.copyOf(undrain);
    weights = Collections.unmodifiableMap(new TreeMap<>(weights));
  }

  static RingChange read(FieldReader in) {
    List<Integer> drain = in.getList(FieldReader::getInt);
    List<Integer> undrain = in.getList(FieldReader::getInt);
    var weights = new HashMap<Integer, Double>();
    in.getList(entry -> Map.entry(entry.getInt(), entry.getDouble()))
        .forEach(entry -> weights.put(entry.getKey(), entry.getValue()));
    return new RingChange(drain, undrain, weights);
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(drain, FieldWriter::putInt)
        .putList(undrain, FieldWriter::putInt)
        .putList(
            List.copyOf(weights.entrySet()),
            (to, entry) -> to.putInt(entry.getKey()).putDouble(entry.getValue()));
  }
}
