package dev.gyre.cli.shell;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Aligned columns. No cell is empty and lists have no spaces, so that awk can read them too. */
public final class Table {
  private static final int GAP = 2;

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public Table(String... headings) {
    widths = new int[headings.length];
    row((Object[]) headings);
  }

  public Table row(Object... values) {
    List<String> cells = Arrays.stream(values).map(Table::cell).toList();
    Arrays.setAll(widths, column -> Math.max(widths[column], cells.get(column).length()));
    rows.add(cells);
    return this;
  }

  public List<String> lines() {
    return rows.stream().map(this::line).toList();
  }

  /** A value as a table shows it. */
  public static String cell(Object value) {
    String text =
        value instanceof Collection<?> items
            ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
            : value.toString();
    return text.isEmpty() ? "-" : Shell.printable(text);
  }

  private String line(List<String> cells) {
    var line = new StringBuilder();
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      line.append(cell).append(" ".repeat(widths[column] - cell.length() + GAP));
    }
    return line.toString().stripTrailing();
  }
}
