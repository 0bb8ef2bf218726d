package dev.gyre.examples;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** What a customer has bought. Its key is the customer, whose orders so stay in sequence. */
record Order(UUID id, String customer, Instant placed, List<Line> lines) {
  static final String TOPIC = "orders";

  record Line(String item, int quantity, BigDecimal unitPrice) {}
}
