package dev.gyre.broker.access;

import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;

/**
 * What a listener serves to one caller. Every call is checked against the rights that the caller
 * has then. A method that returns a future fails it with a refusal, and any other throws it.
 */
public final class Services {
  private final Visit visit;
  private final Unguarded unguarded;
  private final GuardedWrites writes;
  private final GuardedReads reads;
  private final GuardedGroups groups;

  /** What following a leader takes. */
  public record Replication(Replicas replicas, ReadService reads) {}

  Services(Visit visit, Unguarded unguarded) {
    this.visit = visit;
    this.unguarded = unguarded;
    var partitions = new Partitions(unguarded.cluster());
    writes = new GuardedWrites(visit, partitions, unguarded);
    reads = new GuardedReads(visit, partitions, unguarded.reads());
    groups = new GuardedGroups(visit, unguarded.cluster(), unguarded.groups());
  }

  /** The id of this broker. */
  public int broker() {
    return unguarded.broker();
  }

  public Caller caller() {
    return visit.caller();
  }

  /** For a listener that has to word a refusal itself, or guards something of its own. */
  public Rights rights() {
    return visit.rights();
  }

  public Intake intake() {
    return visit.intake();
  }

  public GuardedWrites writes() {
    return writes;
  }

  public GuardedReads reads() {
    return reads;
  }

  public GuardedGroups groups() {
    return groups;
  }

  public GuardedAssemblies assemblies() {
    return new GuardedAssemblies(visit, unguarded.cluster(), unguarded.groups());
  }

  /** The cluster as this broker last saw it, less what the caller may not see. */
  public GuardedView view() {
    return new GuardedView(visit.rights(), unguarded.cluster().view());
  }

  public GuardedAdmin admin() {
    return new GuardedAdmin(visit, unguarded, unguarded.cluster().admin());
  }

  public GuardedTraffic traffic() {
    return new GuardedTraffic(visit, unguarded);
  }

  public GuardedUsers users() {
    return new GuardedUsers(visit, unguarded);
  }

  /** For brokers only. */
  public Replication replication() {
    visit.rights().requireBroker();
    return new Replication(unguarded.replicas(), unguarded.reads());
  }

  /** Says that the connection has closed. */
  public void close() {
    visit.close();
  }
}
