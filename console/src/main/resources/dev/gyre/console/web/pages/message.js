// One message, with more of its key, value and headers than a list has.

import { inFull } from '../lib/content.js';
import { h } from '../lib/dom.js';
import { whole } from '../lib/format.js';
import { link, quiet, whenLoaded } from '../lib/parts.js';
import { use } from '../lib/sources.js';

/** Its address has to fit a request line. */
const MAX_FOLLOWED_KEY_BYTES = 512;

export function messageDetail(topic, { partition, offset }) {
  return whenLoaded(
    use('message', { topic, partition, offset }, { everyMs: 0 }),
    ({ key, value, headers }) => [
      h(
        'h3',
        {},
        'Key',
        key?.length <= MAX_FOLLOWED_KEY_BYTES &&
          link('ring', { topic, key: key.text, hex: key.hex }, {}, 'Follow it on the ring'),
      ),
      inFull(key),
      h('h3', {}, 'Value'),
      inFull(value),
      headers.total > 0 && [
        h('h3', {}, 'Headers'),
        h(
          'dl',
          { class: 'headers' },
          headers.first.map(header => [h('dt', {}, inFull(header.name)), h('dd', {}, inFull(header.value))]),
        ),
        headers.first.length < headers.total &&
          quiet(`These are the first ${whole(headers.first.length)} of ${whole(headers.total)}.`),
      ],
    ],
  );
}
