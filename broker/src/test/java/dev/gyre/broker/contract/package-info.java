/**
 * Holds the simulation's fakes to the real adapters. Each contract is an abstract test, with one
 * subclass for the fake and one for the real thing. Where they differ, the fake has to change.
 */
package dev.gyre.broker.contract;
