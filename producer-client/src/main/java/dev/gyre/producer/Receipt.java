package dev.gyre.producer;

/** Where a record is stored. It is on disk by the time that its receipt exists. */
public record Receipt(String topic, int partition, long offset) {}
