package dev.gyre.client;

/** A consumer group, and how many members it has now. */
public record GroupSummary(String name, int members) {}
