import { h } from '../lib/dom.js';
import { field, heading, quiet, select, whenLoaded } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { use } from '../lib/sources.js';
import { figure } from '../ring/figure.js';
import { copiesCard, movesCard } from '../ring/moves.js';
import { usePreview } from '../ring/preview.js';
import { questionsCard } from '../ring/questions.js';
import { sharesCard } from '../ring/shares.js';
import { useTrace } from '../ring/trace.js';

const MAX_TOPIC_OPTIONS = 1000;

export function ringPage(query) {
  const layout = use('ring', {}, { everyMs: 2000 });
  const moves = use('moves', {}, { everyMs: 1500 });
  const preview = usePreview(query);
  const trace = preview ? null : useTrace(query);
  const topics = layout.data?.topics.filter(topic => !topic.internal).map(topic => topic.name) ?? [];
  const copies = (preview?.data ?? moves.data)?.copies;
  const options = [...new Set([...topics.slice(0, MAX_TOPIC_OPTIONS), query.only || []].flat())].map(name => [
    name,
    name,
  ]);

  return [
    heading(
      'The ring',
      quiet(layout.data && `Version ${layout.data.brokers.ring.version}`),
      field(
        'Draw',
        select(
          { id: 'only', onchange: event => go('ring', { ...query, only: event.target.value || null }) },
          [['', 'All topics'], ...options],
          query.only ?? '',
        ),
      ),
    ),
    whenLoaded(layout, data => [
      h(
        'div',
        { class: 'ring-page' },
        figure(data, { only: query.only, copies, preview: preview?.data, trace: trace?.data }),
        h(
          'div',
          { class: 'stack' },
          questionsCard(query, { topics, ring: data.brokers.ring }, preview ?? trace),
          sharesCard(data.brokers, preview?.data),
          !preview?.data && movesCard(moves),
        ),
      ),
      copies?.moves.total > 0 && copiesCard(copies, Boolean(preview?.data)),
    ]),
  ];
}
