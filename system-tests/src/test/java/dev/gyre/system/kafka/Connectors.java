package dev.gyre.system.kafka;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** The least that makes a Connect worker store and use source offsets and sink offsets. */
public final class Connectors {
  private Connectors() {}

  /** Sends rising numbers to its {@code topic}, from where its stored offset says. */
  public static final class Numbers extends SourceConnector {
    private Map<String, String> settings;

    @Override
    public void start(Map<String, String> given) {
      settings = given;
    }

    @Override
    public Class<? extends Task> taskClass() {
      return NumbersTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return List.of(settings);
    }

    @Override
    public void stop() {}

    @Override
    public ConfigDef config() {
      return new ConfigDef();
    }

    @Override
    public String version() {
      return "1";
    }
  }

  public static final class NumbersTask extends SourceTask {
    private static final Map<String, String> SOURCE = Map.of("source", "numbers");

    private String topic;
    private long next;

    @Override
    public void start(Map<String, String> settings) {
      topic = settings.get("topic");
      Map<String, Object> stored = context.offsetStorageReader().offset(SOURCE);
      next = stored == null ? 0 : (Long) stored.get("next");
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      Thread.sleep(20);
      String value = Long.toString(next++);
      return List.of(
          new SourceRecord(SOURCE, Map.of("next", next), topic, Schema.STRING_SCHEMA, value));
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return "1";
    }
  }

  /** Prints each value on the worker's standard output. */
  public static final class Printer extends SinkConnector {
    private Map<String, String> settings;

    @Override
    public void start(Map<String, String> given) {
      settings = given;
    }

    @Override
    public Class<? extends Task> taskClass() {
      return PrinterTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return Collections.nCopies(most, settings);
    }

    @Override
    public void stop() {}

    @Override
    public ConfigDef config() {
      return new ConfigDef();
    }

    @Override
    public String version() {
      return "1";
    }
  }

  public static final class PrinterTask extends SinkTask {
    @Override
    public void start(Map<String, String> settings) {}

    @Override
    public void put(Collection<SinkRecord> records) {
      records.forEach(record -> System.out.println(record.value()));
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return "1";
    }
  }
}
