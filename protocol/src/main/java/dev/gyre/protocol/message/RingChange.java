package dev.gyre.protocol.message;

import com.esotericsoftware.kryo.KryoException;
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
 * @param basis what brokers get their shares of
 */
public record RingChange(
    List<Integer> drain, List<Integer> undrain, Map<Integer, Double> weights, Basis basis)
    implements Control {
  public static final RingChange NONE = new RingChange(List.of(), List.of(), Map.of());

  public static final RingChange BY_LOAD = NONE.by(Basis.LOAD);

  /** What a rebalance evens out. The order is part of the protocol. */
  public enum Basis {
    /** The stored load of the pinned partitions, and the counts of the others. */
    AS_BEFORE,
    /** The traffic as it is now. The busy partitions are pinned, in place of those that were. */
    LOAD,
    /** Counts alone. All pins are dropped. */
    COUNT
  }

  public RingChange(List<Integer> drain, List<Integer> undrain, Map<Integer, Double> weights) {
    this(drain, undrain, weights, Basis.AS_BEFORE);
  }

  public RingChange {
    drain = List.copyOf(drain);
    undrain = List.copyOf(undrain);
    weights = Collections.unmodifiableMap(new TreeMap<>(weights));
  }

  /** The same change, on another basis. */
  public RingChange by(Basis other) {
    return new RingChange(drain, undrain, weights, other);
  }

  static RingChange read(FieldReader in) {
    List<Integer> drain = in.getList(FieldReader::getInt);
    List<Integer> undrain = in.getList(FieldReader::getInt);
    var weights = new HashMap<Integer, Double>();
    in.getList(entry -> Map.entry(entry.getInt(), entry.getDouble()))
        .forEach(entry -> weights.put(entry.getKey(), entry.getValue()));
    int basis = in.getInt();
    if (basis < 0 || basis >= Basis.values().length) {
      throw new KryoException("there is no basis " + basis + " for a rebalance");
    }
    return new RingChange(drain, undrain, weights, Basis.values()[basis]);
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(drain, FieldWriter::putInt)
        .putList(undrain, FieldWriter::putInt)
        .putList(
            List.copyOf(weights.entrySet()),
            (to, entry) -> to.putInt(entry.getKey()).putDouble(entry.getValue()))
        .putInt(List.of(Basis.values()).indexOf(basis));
  }
}
