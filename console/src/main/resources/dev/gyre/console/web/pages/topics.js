import { h } from '../lib/dom.js';
import { bytes, count, rate, whole } from '../lib/format.js';
import { card, cellOf, heading, link, tag, topicLink, whenLoaded } from '../lib/parts.js';
import { use } from '../lib/sources.js';
import { figures, table } from '../lib/table.js';
import { trend } from '../lib/trend.js';

export function topicsPage() {
  const totalsOf = ({ name }) => use('topic-totals', { name }, { everyMs: 5000, minor: true });
  const total = (title, draw) => ({
    title,
    number: true,
    cell: topic => cellOf(totalsOf(topic), totals => draw(totals, topic)),
  });
  return [
    heading('Topics'),
    whenLoaded(use('topics', {}, { everyMs: 5000 }), topics =>
      card(
        'topics',
        count(topics.length, 'topic'),
        table(
          'topics',
          topics,
          [
            { title: 'Topic', by: topic => topic.name, cell: topic => topicLink(topic.name) },
            { title: '', cell: topic => remarks(totalsOf(topic).data) },
            figures('Partitions', topic => topic.partitions),
            figures('Replicas', topic => topic.replicas),
            total('Offsets held', totals => whole(totals.offsets)),
            total('Size', totals => bytes(totals.bytes)),
            total('Traffic', (totals, topic) =>
              h(
                'span',
                { class: 'gauge' },
                rate(totals.bytesPerSecond),
                trend(totalsOf(topic), totals.bytesPerSecond),
              ),
            ),
            { title: '', cell: topic => link('messages', { topic: topic.name }, {}, 'Messages') },
          ],
          {
            textOf: topic => topic.name,
            empty: ['There are none. ', h('code', {}, 'gyre topic create NAME'), ' makes one.'],
          },
        ),
      ),
    ),
  ];
}

export function remarks(totals) {
  return [
    totals?.elastic && tag('info', 'elastic'),
    totals?.unwell > 0 &&
      tag(
        'bad',
        `${whole(totals.unwell)} not serving`,
        'The totals leave out partitions whose leaders do not answer.',
      ),
  ];
}
