// Numbers and times as people read them. The broker sends every 64-bit number as a string, and -1
// for one that it does not know.

const UNKNOWN = '–';
const UNITS = ['B', 'KB', 'MB', 'GB', 'TB', 'PB'];

export const isKnown = value => Number(value) >= 0;

/** Exact, however large. */
export const whole = value => (isKnown(value) ? BigInt(value).toLocaleString('en-US') : UNKNOWN);

export const count = (value, noun) => `${whole(value)} ${noun}${Number(value) === 1 ? '' : 's'}`;

export const decimal = value => value.toLocaleString('en-US', { maximumFractionDigits: 1 });

export const percent = share => (isKnown(share) ? `${decimal(100 * share)}%` : UNKNOWN);

export function bytes(value) {
  if (!isKnown(value)) {
    return UNKNOWN;
  }
  const unit = UNITS.findLastIndex((_, i) => i === 0 || Number(value) >= 1024 ** i);
  return `${decimal(Number(value) / 1024 ** unit)}${UNITS[unit]}`;
}

export const rate = value => (isKnown(value) ? `${bytes(value)}/s` : UNKNOWN);

/** A producer may choose a timestamp that no date has. */
export function time(millis) {
  const date = new Date(Number(millis));
  return Number.isNaN(date.getTime())
    ? `${millis} ms`
    : date.toISOString().replace('T', ' ').replace('Z', '');
}

export const point = value => Number(value).toString(16).padStart(8, '0');

export const keyRange = ({ from, to }) => `${point(from)}–${point(to - 1)}`;

export const largest = values => values.reduce((most, value) => Math.max(most, Number(value)), 0);
