// A small line of the values that a figure has had while the page was open.

import { svg } from './dom.js';
import { isKnown, largest } from './format.js';

const SAMPLES = 30;
const histories = new WeakMap();

export function trend(source, value) {
  if (!histories.has(source)) {
    histories.set(source, { values: [] });
  }
  const history = histories.get(source);
  if (history.time !== source.time && isKnown(value)) {
    history.time = source.time;
    history.values = [...history.values, Number(value)].slice(-SAMPLES);
  }
  const values = history.values.length === 1 ? [history.values[0], history.values[0]] : history.values;
  const top = 1.3 * largest(values) || 1;
  const line = values.map((one, i) => `${(90 * i) / (values.length - 1)},${20 - (17 * one) / top}`).join(' ');
  return svg(
    'svg',
    { class: 'trend', viewBox: '0 0 90 22', 'aria-hidden': 'true' },
    svg('polygon', { points: `0,22 ${line} 90,22` }),
    svg('polyline', { points: line }),
  );
}
