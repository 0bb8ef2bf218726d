package dev.gyre.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.GroupDescription;
import dev.gyre.system.process.Patience;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;

/** An application on Spring for Apache Kafka. */
class SpringTest extends ListenerTest {
  private static final String POISON = values(7, 8).get(0);

  @Test
  void itDeclaresTopicsListensAndPublishesDeadLetters() {
    try (var context = new AnnotationConfigApplicationContext()) {
      context.registerBean(KafkaClients.class, () -> kafka);
      context.register(Shop.class);
      context.refresh();
      Shop shop = context.getBean(Shop.class);
      @SuppressWarnings("unchecked")
      KafkaTemplate<String, String> template = context.getBean(KafkaTemplate.class);

      values(0, 100).forEach(value -> template.send("orders", keyOf(value), value));

      Patience.await("the commits")
          .ignoreExceptions()
          .until(
              () ->
                  admin.describeGroup("shop").partitions().stream()
                      .mapToLong(GroupDescription.Partition::offset)
                      .sum(),
              committed -> committed == 100);
      assertThat(shop.handled)
          .containsExactlyInAnyOrderElementsOf(
              values(0, 100).stream().filter(value -> !value.equals(POISON)).toList());
      assertThat(storedValues("orders-dlt")).containsExactly(POISON);
    }
  }

  @EnableKafka
  static class Shop {
    final List<String> handled = new CopyOnWriteArrayList<>();

    @KafkaListener(topics = "orders", groupId = "shop", concurrency = "2")
    void handle(String order) {
      if (order.equals(POISON)) {
        throw new IllegalArgumentException("This order is meant to fail.");
      }
      handled.add(order);
    }

    @Bean
    KafkaAdmin admin(KafkaClients kafka) {
      return new KafkaAdmin(kafka.settings());
    }

    @Bean
    KafkaAdmin.NewTopics topics() {
      return new KafkaAdmin.NewTopics(
          TopicBuilder.name("orders").partitions(4).replicas(3).build(),
          TopicBuilder.name("orders-dlt").partitions(4).config("retention.ms", "86400000").build());
    }

    @Bean
    ProducerFactory<String, String> producers(KafkaClients kafka) {
      return new DefaultKafkaProducerFactory<>(
          kafka.settings(), new StringSerializer(), new StringSerializer());
    }

    @Bean
    KafkaTemplate<String, String> template(ProducerFactory<String, String> producers) {
      return new KafkaTemplate<>(producers);
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
        KafkaClients kafka, KafkaTemplate<String, String> template) {
      var containers = new ConcurrentKafkaListenerContainerFactory<String, String>();
      containers.setConsumerFactory(
          new DefaultKafkaConsumerFactory<>(
              kafka.settings(), new StringDeserializer(), new StringDeserializer()));
      containers.setCommonErrorHandler(
          new DefaultErrorHandler(
              new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 1)));
      return containers;
    }
  }
}
