package dev.gyre.console.report;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.stream.Collectors;

/** Numbers as sentences have them. */
public final class Words {
  private Words() {}

  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  public static String share(double share) {
    return number(Math.round(share * 10) / 10.0);
  }

  public static String number(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }

  public static String ids(Collection<?> ids) {
    return ids.stream().map(String::valueOf).collect(Collectors.joining(","));
  }
}
