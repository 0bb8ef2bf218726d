// The drawing's measures. A position is a part of the way round, clockwise from the top.

export const SIZE = 820;
export const RIM = 384;
export const OUTER_TRACK = 346;
export const INNER_TRACK = 226;
export const HUB = 142;

export function at(position, radius) {
  const angle = 2 * Math.PI * position;
  return [radius * Math.sin(angle), -radius * Math.cos(angle)].map(value => Math.round(10 * value) / 10);
}

export const positionOf = (x, y) => (Math.atan2(x, -y) / (2 * Math.PI) + 1) % 1;

export const arc = (from, to, radius) =>
  `M${at(from, radius)}A${radius},${radius} 0 ${to - from > 0.5 ? 1 : 0} 1 ${at(to, radius)}`;

export const ray = (position, from, to) => `M${at(position, from)}L${at(position, to)}`;

/** With round caps, a line of no length is a dot. One path holds thousands of them cheaply. */
export const dot = (position, radius) => `M${at(position, radius)}h0`;

export const moveTo = (position, radius) => `translate(${at(position, radius)})`;

/** Gives each broker a circle of its own, the first outermost. */
export function tracksOf(brokers) {
  const gap = Math.min(34, (OUTER_TRACK - INNER_TRACK) / Math.max(1, brokers.length - 1));
  return { gap, radii: new Map(brokers.map((broker, i) => [broker, OUTER_TRACK - i * gap])) };
}
