package dev.gyre.producer;

/** Where a record is stored. By default it is then on the disk of every in-sync replica. */
public record Receipt(String topic, int partition, long offset) {}
