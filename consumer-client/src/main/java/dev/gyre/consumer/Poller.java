package dev.gyre.consumer;

import dev.gyre.client.net.Deadline;
import java.util.ArrayList;
import java.util.List;

/** A poll's loop: it settles what is to be read, reads, and waits. */
record Poller<K, V>(Inbox inbox, MessageReader<K, V> reader) {
  List<Message<K, V>> poll(Solo solo, Deadline deadline) {
    List<Message<K, V>> messages;
    do {
      solo.settle();
      messages = reader.read();
    } while (messages.isEmpty() && inbox.await(deadline, true));
    return messages;
  }

  List<Message<K, V>> poll(Member member, Deadline deadline, boolean wantsRecords) {
    member.polls().restart();
    try {
      while (true) {
        boolean reads = member.settle() && wantsRecords;
        List<Message<K, V>> messages = reads ? reader.read() : new ArrayList<>();
        if (!messages.isEmpty() || !member.polls().excuse(() -> inbox.await(deadline, reads))) {
          return messages;
        }
      }
    } finally {
      member.polls().restart();
    }
  }
}
