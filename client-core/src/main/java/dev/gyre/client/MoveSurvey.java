package dev.gyre.client;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.CopyLookup;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.MoveInfo;
import dev.gyre.protocol.message.PlanRebalance;
import java.time.Duration;
import java.util.List;

/** Asks any broker for planned or stored moves, and their leaders and targets for the sizes. */
final class MoveSurvey {
  private final ClusterLink link;
  private final Duration timeout;
  private final Duration silence;

  /** A broker that takes longer than {@code silence} to tell its sizes is left out. */
  MoveSurvey(ClusterLink link, Duration timeout, Duration silence) {
    this.link = link;
    this.timeout = timeout;
    this.silence = silence;
  }

  RebalancePlan plan(PlanRebalance request) {
    Deadline deadline = Deadline.after(timeout);
    PlanRebalance.Reply plan = link.retry(deadline, () -> link.askPatiently(request, silence));
    MoveLedger ledger = measure(plan.moves(), deadline);
    return new RebalancePlan(
        ledger.moves(),
        ledger.adjustments(),
        ledger.shortages(),
        plan.before(),
        plan.after(),
        plan.load());
  }

  RebalanceStatus status() {
    Deadline deadline = Deadline.after(timeout);
    FetchMoves.Reply stored =
        link.retry(deadline, () -> link.askPatiently(new FetchMoves(), silence));
    MoveLedger ledger = measure(stored.moves(), deadline);
    return new RebalanceStatus(
        ledger.moves(),
        ledger.adjustments(),
        stored.planning(),
        stored.paused(),
        stored.cancelled(),
        stored.throttle(),
        stored.dropping(),
        stored.ring(),
        stored.notes());
  }

  private MoveLedger measure(List<MoveInfo> changes, Deadline deadline) {
    return new MoveLedger(
        changes, new CopyLookup(link).ask(MoveLedger.questions(changes), silence, deadline));
  }
}
