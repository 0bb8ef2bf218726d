package dev.gyre.kafka.conformance;

/** Where Gyre means to answer otherwise than Kafka, and why. Scenarios give both outcomes. */
enum Difference {
  NOT_SERVED("Transactions, share groups and the newer consumer protocol are not served."),
  NO_FETCH_SESSIONS("A broker may decline a fetch session. Gyre keeps its readers by connection."),
  CREATION_IS_AWAITED("The request that creates a topic is answered with it, and needs no retry."),
  GROUP_NAMES("Both kinds of client share groups, whose names have 1 to 255 printable characters."),
  RECORD_LIMIT("The size limit is for a record before compression, and not for a batch after it."),
  ANY_TIME(
      "A record's time is the producer's own matter. There is no limit on how far ahead it is."),
  UNKNOWN_PRODUCER(
      "A new producer has to begin at sequence 0, or a first batch that is retried would be lost."),
  REFUSAL_DETAILS(
      "A refused write always says where the log starts, and never which record is at fault."),
  NO_APPEND_TIME("A retry is answered as its original was. Kafka adds the batch's time."),
  LENIENCE("What does no harm is served: zstd in an old version, and the same question twice."),
  NO_LOGINS("A login is refused for its mechanism, which clients report in plain words."),
  NO_RIGHTS("There are no access rules, so no operations are listed as authorized."),
  NO_GROUP_NO_MEMBER("A member of a group that is gone is an unknown member, and so joins again."),
  NO_TOPIC_NO_ID("A creation that is only checked gives no id."),
  FORMER_LEADER(
      "A restarted leader that must not divide is told of a made-up leader, not its old id."),
  SETTINGS("A setting that Gyre cannot honour is refused.");

  final String reason;

  Difference(String reason) {
    this.reason = reason;
  }
}
