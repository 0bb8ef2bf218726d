package dev.gyre.examples;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.UUID;

/**
 * What a customer owes for one order. It follows from the order alone, and its key is the order's
 * id, so an order that is billed again after a crash gives the same invoice under the same key.
 */
record Invoice(UUID order, String customer, BigDecimal total, LocalDate due) {
  static final String TOPIC = "invoices";

  private static final int DAYS_TO_PAY = 30;

  static Invoice of(Order order) {
    BigDecimal total =
        order.lines().stream()
            .map(line -> line.unitPrice().multiply(BigDecimal.valueOf(line.quantity())))
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    LocalDate placed = LocalDate.ofInstant(order.placed(), ZoneOffset.UTC);
    return new Invoice(order.id(), order.customer(), total, placed.plusDays(DAYS_TO_PAY));
  }
}
