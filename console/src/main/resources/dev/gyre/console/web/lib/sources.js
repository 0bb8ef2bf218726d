// The broker's answers. A page asks for what it needs each time that it is drawn. An answer is kept
// fresh for as long as some page asks for it, and dropped after that.

import { encode } from './place.js';
import { redraw } from './state.js';

const PATIENCE_MS = 30_000;
/** A slow answer is asked for less often, so that an open console never keeps a broker busy. */
const REST_PER_WORK = 4;
const RETRY_MS = 3000;
const MAX_REST_MS = 15_000;
const MAX_MINOR_REQUESTS = 2;

const sources = new Map();
const minorQueue = [];
let minorRunning = 0;

/**
 * Returns {data, error, time}. After a failure, data is the last good answer and time is when it came.
 * With everyMs of 0 it is fetched until there is an answer.
 * Minor requests, such as those of a table's rows, take turns.
 */
export function use(route, query = {}, { everyMs = 3000, minor = false } = {}) {
  const url = `api/${route}${encode(query)}`;
  if (!sources.has(url)) {
    const source = { stop: new AbortController() };
    sources.set(url, source);
    follow(url, source, everyMs, minor);
  }
  return Object.assign(sources.get(url), { used: true });
}

export const useHealth = () => use('health', {}, { everyMs: 5000 });

/** Has a source fetched anew when it is next used. */
export function expire(source) {
  source.stop.abort();
  sources.forEach((other, url) => other === source && sources.delete(url));
  redraw();
}

export function endFrame() {
  for (const [url, source] of sources) {
    if (!source.used) {
      source.stop.abort();
      sources.delete(url);
    }
    source.used = false;
  }
}

async function follow(url, source, everyMs, minor) {
  const { signal } = source.stop;
  do {
    const start = performance.now();
    const attempt = () => get(url, signal);
    const answer = await (minor ? inTurn(attempt) : attempt());
    Object.assign(source, answer);
    redraw();
    const restMs = Math.max(
      everyMs || RETRY_MS,
      Math.min(MAX_REST_MS, REST_PER_WORK * (performance.now() - start)),
    );
    // No frame comes while the tab is hidden.
    await new Promise(resolve => setTimeout(() => requestAnimationFrame(resolve), restMs));
  } while ((everyMs > 0 || source.error?.passing) && !signal.aborted);
}

async function get(url, signal) {
  try {
    // A page whose address holds a login cannot fetch by a relative one.
    const response = await fetch(new URL(url, location.origin + location.pathname), {
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    if (response.ok) {
      return { data: await response.json(), error: undefined, time: new Date() };
    }
    const passing = response.status >= 500;
    const error = {
      message: await response.text(),
      passing,
      forbidden: [401, 403].includes(response.status),
    };
    // What has been deleted or forbidden is not shown any longer.
    return passing ? { error } : { error, data: undefined };
  } catch {
    return {
      error: {
        message: `The broker at ${location.host} does not answer. Any other broker serves this console too.`,
        passing: true,
      },
    };
  }
}

async function inTurn(attempt) {
  if (minorRunning === MAX_MINOR_REQUESTS) {
    await new Promise(resolve => minorQueue.push(resolve));
  } else {
    minorRunning++;
  }
  const answer = await attempt();
  if (minorQueue.length > 0) {
    minorQueue.shift()();
  } else {
    minorRunning--;
  }
  return answer;
}
