package dev.gyre.client.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.net.BrokerRota.Contact;
import dev.gyre.protocol.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BrokerRotaTest {
  private static final long SECOND = 1_000_000_000;
  private static final Address SEED = new Address("alias", 1);
  private static final Address A = broker(1);
  private static final Address B = broker(2);
  private static final Address C = broker(3);

  private final Map<Address, Contact> contacts = new HashMap<>();
  private final BrokerRota rota =
      new BrokerRota(List.of(SEED), broker -> contacts.getOrDefault(broker, Contact.NONE));

  @Test
  void thoseThatOweAnAnswerOrAGreetingComeLast() {
    rota.learn(List.of(A, B));
    rota.onAsked(SEED, 0);
    contacts.put(A, Contact.UNGREETED);

    assertThat(rota.inOrder(0)).containsExactly(SEED, B, A);
    assertThat(rota.inOrder(SECOND)).containsExactly(B, SEED, A);
    rota.onSettled(SEED);
    assertThat(rota.inOrder(SECOND)).containsExactly(SEED, B, A);
  }

  @Test
  void witnessesAreTwoBrokersInTurnFromAFewWithTheOpenOnesAmongThem() {
    rota.learn(IntStream.rangeClosed(1, 50).mapToObj(BrokerRotaTest::broker).toList());
    contacts.put(broker(40), Contact.OPEN);

    List<List<Address>> rounds = Stream.generate(() -> rota.witnesses(0)).limit(9).toList();

    assertThat(rounds).allSatisfy(two -> assertThat(two).hasSize(2).doesNotHaveDuplicates());
    assertThat(rounds.stream().flatMap(List::stream)).containsOnly(broker(40), A, B);
  }

  @Test
  void noQuestionsPileUpAtASilentWitness() {
    rota.learn(List.of(A, B, C));
    rota.onAsked(A, 0);

    assertThat(rota.witnesses(SECOND)).containsExactly(B, C);
  }

  @Test
  void anUnlistedBrokerIsKeptUntilItFails() {
    rota.learn(List.of(A, B, C));
    rota.learn(List.of(C));
    Stream.of(SEED, A, C).forEach(rota::onClosed);

    assertThat(rota.inOrder(0)).containsExactly(B, SEED, C);
  }

  private static Address broker(int id) {
    return new Address("broker", id);
  }
}
