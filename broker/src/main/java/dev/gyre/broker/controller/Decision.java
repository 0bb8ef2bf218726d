package dev.gyre.broker.controller;

import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.List;

/**
 * What to do next.
 *
 * @param transactions to commit in order, stopping at the first that is refused
 * @param recheckAfter when to decide again if nothing changes
 */
public record Decision(List<List<Write>> transactions, Duration recheckAfter) {}
