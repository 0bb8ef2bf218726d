package dev.gyre.broker.simulation;

/** The states that a run is worth making for. Counting them shows that runs get there. */
enum Sight {
  ACKNOWLEDGEMENT,
  DUPLICATE,
  CONFIRMED_END,
  ELECTION,
  TWO_LEADERS,
  VACANCY,
  LOSS_ELECTION,
  JOIN,
  REFILL,
  TRUNCATION,
  LOST_TAIL,
  LATE_LANDING,
  MIXED_VIEW,
  HANDOVER,
  HUNG_DISK_NOTICED
}
