package dev.gyre.broker.access;

import static dev.gyre.protocol.message.Right.ADMIN;
import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RightsTest {
  @ParameterizedTest
  @EnumSource(Right.class)
  void aRightImpliesSightAndNoOtherRight(Right held) {
    var toTopics = new Rights("ann", Resource.topicPrefix("a.").acls(held));
    var toGroups = new Rights("ann", Resource.groupPrefix("a.").acls(held));
    for (Right asked : Right.values()) {
      assertThat(toTopics.mayTopic(asked, "a.b")).isEqualTo(asked == held);
      assertThat(toGroups.mayGroup(asked, "a.b")).isEqualTo(asked == held);
      assertThat(toTopics.mayGroup(asked, "a.b") || toGroups.mayTopic(asked, "a.b")).isFalse();
      assertThat(toTopics.mayCluster(asked) || toGroups.mayCluster(asked)).isFalse();
    }
    assertThat(Stream.of("a.", "a.b", "a", "A.b", "ba.b").filter(toTopics::seesTopic))
        .containsExactly("a.", "a.b");
    assertThat(Stream.of("a.b", "b").filter(toGroups::seesGroup)).containsExactly("a.b");
    assertThat(toTopics.seesGroup("a.b") || toGroups.seesTopic("a.b")).isFalse();
  }

  @Property(tries = 500, seed = "1")
  void namesCoverWhatASearchOfAllWouldFind(
      @ForAll @Size(max = 4) List<@Chars({'a', 'b'}) @StringLength(max = 3) String> exact,
      @ForAll @Size(max = 4) List<@Chars({'a', 'b'}) @StringLength(max = 3) String> prefixes,
      @ForAll @Chars({'a', 'b'}) @StringLength(max = 4) String name) {
    assertThat(new Names(exact, prefixes).covers(name))
        .isEqualTo(exact.contains(name) || prefixes.stream().anyMatch(name::startsWith));
  }

  @Test
  void aRightToTheClusterShowsEverythingAndOpensNothing() {
    var watcher = new Rights("ann", Resource.CLUSTER.acls(READ));
    var operator = new Rights("ann", Resource.CLUSTER.acls(ADMIN));
    for (Rights rights : List.of(watcher, operator)) {
      assertThat(rights.seesTopic("t") && rights.seesGroup("g") && rights.mayCluster(READ))
          .isTrue();
      assertThat(Right.values())
          .noneMatch(right -> rights.mayTopic(right, "t") || rights.mayGroup(right, "g"));
    }
    assertThat(watcher.mayCluster(ADMIN)).isFalse();
    assertThat(operator.mayCluster(ADMIN)).isTrue();
  }

  @Test
  void noPrefixOpensTheGroupsTopic() {
    var rights = new Rights("ann", Resource.topicPrefix("").acls(READ, WRITE, ADMIN));
    assertThat(rights.mayTopic(READ, "__other")).isTrue();
    assertThatThrownBy(() -> rights.requireTopic(READ, Groups.TOPIC))
        .hasMessageContaining("gyre acl grant ann admin --cluster");
    assertThat(new Rights("ann", List.of()).seesTopic(Groups.TOPIC)).isTrue();
  }

  @Test
  void theBuiltInUserIsNoBroker() {
    assertThatThrownBy(new Rights(Accounts.ADMIN, Rights.OF_ADMIN)::requireBroker)
        .hasMessageContaining("Only brokers");
  }

  @Test
  void aRemedyCanBePastedIntoAShell() {
    var rights = new Rights("ann", List.of());
    assertThatThrownBy(() -> rights.requireTopic(WRITE, "orders"))
        .hasMessage(
            "User ann lacks the write right to topic \"orders\". An administrator can give it with `gyre acl grant ann write --topic orders`.");
    assertThatThrownBy(() -> rights.requireGroup(READ, "it's; $x"))
        .hasMessageEndingWith("read --group 'it'\\''s; $x'`.");
  }

  @Test
  void aRefusalNeitherRepeatsALongNameNorBreaksTheLine() {
    var rights = new Rights("ann", List.of());
    assertThatThrownBy(() -> rights.requireTopic(READ, "a\nb" + "c".repeat(100_000)))
        .message()
        .hasLineCount(1)
        .hasSizeLessThan(1000);
  }
}
