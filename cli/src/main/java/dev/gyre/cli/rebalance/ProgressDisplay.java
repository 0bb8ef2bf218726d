package dev.gyre.cli.rebalance;

import static dev.gyre.broker.settings.Units.formatBytes;
import static dev.gyre.broker.settings.Units.formatDuration;

import dev.gyre.cli.rebalance.Progress.Reading;
import dev.gyre.cli.shell.Shell;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Shows progress on standard error: one line that is redrawn on a terminal, else plain lines. */
final class ProgressDisplay implements AutoCloseable {
  private static final int BAR_CELLS = 20;
  private static final long SHORTEST_GAP_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long LONGEST_GAP_NANOS = Duration.ofSeconds(30).toNanos();

  private final Shell shell;
  private final int columns;
  private final long startNanos;
  private long nextLineNanos;
  private int drawn;

  ProgressDisplay(Shell shell, long nowNanos) {
    this.shell = shell;
    columns = shell.errorColumns();
    startNanos = nowNanos;
    nextLineNanos = nowNanos + SHORTEST_GAP_NANOS;
  }

  void show(Reading reading, long nowNanos) {
    show(columns > 0 ? bar(reading, columns - 1) : line(reading), nowNanos);
  }

  /** Plain lines grow rarer, so that a move of hours does not fill a log. */
  void show(String text, long nowNanos) {
    if (columns > 0) {
      // A line that reaches the last column wraps, and can then not be drawn over.
      draw(text.substring(0, Math.min(text.length(), columns - 1)));
    } else if (nowNanos - nextLineNanos >= 0) {
      shell.note(text);
      long gapNanos = Math.max(SHORTEST_GAP_NANOS, (nowNanos - startNanos) / 5);
      nextLineNanos = nowNanos + Math.min(LONGEST_GAP_NANOS, gapNanos);
    }
  }

  /** Prints a line that stays. */
  void note(String text) {
    close();
    shell.note(text);
  }

  /** Wipes the redrawn line. */
  @Override
  public void close() {
    if (drawn > 0) {
      draw("");
      shell.err().append('\r').flush();
    }
  }

  static String line(Reading reading) {
    return percent(reading) + "%: " + String.join(", ", figures(reading, " of "));
  }

  /** Where the width is short, the counts give way to the rate and the time. */
  static String bar(Reading reading, int width) {
    int full = (int) (reading.fraction() * BAR_CELLS);
    String bar =
        "[%s%s] %3s%%  "
            .formatted("#".repeat(full), "-".repeat(BAR_CELLS - full), percent(reading));
    List<String> figures = figures(reading, "/");
    while (figures.size() > 1 && bar.length() + String.join("  ", figures).length() > width) {
      figures.remove(0);
    }
    return bar + String.join("  ", figures);
  }

  private static List<String> figures(Reading reading, String of) {
    var figures = new ArrayList<String>();
    figures.add(reading.done() + of + reading.total() + " moves");
    if (reading.totalBytes() > 0) {
      figures.add(formatBytes(reading.copiedBytes()) + of + formatBytes(reading.totalBytes()));
      if (reading.bytesPerSecond() != null) {
        figures.add(formatBytes(reading.bytesPerSecond()) + "/s");
      }
    }
    if (reading.timeLeft() != null) {
      figures.add(formatDuration(reading.timeLeft()) + " left");
    }
    return figures;
  }

  private static int percent(Reading reading) {
    return (int) (reading.fraction() * 100);
  }

  private void draw(String text) {
    shell.err().append("\r" + text + " ".repeat(Math.max(0, drawn - text.length()))).flush();
    drawn = text.length();
  }
}
