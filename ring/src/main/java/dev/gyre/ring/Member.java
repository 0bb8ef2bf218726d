package dev.gyre.ring;

/**
 * A broker's place on the ring. Being a member says nothing about being alive.
 *
 * @param rack empty when the broker has none
 * @param weight its share relative to the other members
 */
public record Member(int id, String rack, double weight) {}
