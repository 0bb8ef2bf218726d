import { h, svg } from '../lib/dom.js';
import { bytes, keyRange, largest, percent, rate, whole } from '../lib/format.js';
import { card, chip, colour, gauge, heading, link, quiet, stats, tag, whenLoaded } from '../lib/parts.js';
import { use } from '../lib/sources.js';
import { figures, table } from '../lib/table.js';
import { trend } from '../lib/trend.js';
import { lineageCard } from './lineage.js';
import { remarks } from './topics.js';

const MAX_LABELLED_COLUMNS = 32;

export function topicPage({ name = '' }) {
  const source = use('topic', { name });
  return [
    heading(
      name,
      h('p', {}, remarks(source.data?.totals)),
      link('ring', { only: name }, { class: 'button' }, 'On the ring'),
      link('messages', { topic: name }, { class: 'button' }, 'Messages'),
    ),
    whenLoaded(source, ({ topic, traffic, totals }) => {
      const rates = new Map(traffic.partitions.map(partition => [partition.id, partition]));
      return [
        stats({
          Partitions: whole(traffic.partitions.length),
          'Offsets held': whole(totals.offsets),
          Size: bytes(totals.bytes),
          Traffic: [rate(totals.bytesPerSecond), trend(source, totals.bytesPerSecond)],
        }),
        h('div', { class: 'pair' }, trafficCard(traffic), keysCard(name, traffic)),
        lineageCard(topic.partitions, rates),
        partitionsCard(topic, rates),
        card(
          'settings',
          'Settings',
          h(
            'dl',
            { class: 'settings' },
            Object.entries(topic.settings)
              .sort()
              .map(([key, value]) => h('div', {}, h('dt', {}, key), h('dd', {}, value))),
          ),
        ),
      ];
    }),
  ];
}

function trafficCard({ partitions, brokers }) {
  const top = largest(partitions.map(partition => partition.bytesPerSecond));
  const columns = partitions.toSorted((a, b) => a.id - b.id);
  const isFew = columns.length <= MAX_LABELLED_COLUMNS;
  const bars = leader =>
    columns
      .map((one, i) =>
        one.leader === leader && one.bytesPerSecond > 0
          ? `M${i + 0.12},100v${(-100 * one.bytesPerSecond) / top}h0.76V100z`
          : '',
      )
      .join('');
  return card(
    'traffic',
    ['Traffic by partition', top > 0 && h('span', { class: 'quiet' }, `up to ${rate(top)}`)],
    top === 0
      ? quiet('No writes were measured in the last 20 seconds.')
      : [
          svg(
            'svg',
            {
              class: `columns ${isFew ? '' : 'dense'}`,
              viewBox: `0 0 ${columns.length} 100`,
              preserveAspectRatio: 'none',
              role: 'img',
              'aria-label': 'The table of partitions has these figures.',
            },
            brokers.map(({ id }) => svg('path', { class: colour(id), d: bars(id) })),
          ),
          h(
            'div',
            { class: `axis ${isFew ? 'even' : ''}` },
            (isFew ? columns : [columns[0], columns.at(-1)]).map(({ id }) => h('span', {}, id)),
          ),
          h(
            'p',
            { class: 'row' },
            h('span', { class: 'quiet' }, 'By leader'),
            brokers.map(broker => h('span', {}, chip(broker.id), ` ${rate(broker.bytesPerSecond)}`)),
          ),
        ],
  );
}

function keysCard(topic, { keys }) {
  const hex = base64 =>
    [...atob(base64)].map(char => char.charCodeAt(0).toString(16).padStart(2, '0')).join('');
  const name = key =>
    atob(key.keyBase64).length < key.length
      ? h('span', { class: 'glimpse' }, `${key.key}…`)
      : link('ring', { topic, hex: hex(key.keyBase64) }, { class: 'glimpse' }, key.key || '""');
  return card(
    'keys',
    'Heaviest keys',
    table(
      'keys',
      keys.slice(0, 5),
      [
        { title: 'Key', wide: true, cell: name },
        { title: 'Partition', number: true, cell: key => key.partition },
        { title: 'Of all traffic', number: true, cell: key => gauge(percent(key.share), key.share) },
      ],
      { empty: 'No key stands out.' },
    ),
  );
}

function partitionsCard(topic, rates) {
  const rateOf = partition => rates.get(partition.id)?.bytesPerSecond ?? -1;
  const top = largest(topic.partitions.map(rateOf));
  const note = partition => [
    partition.sealed && tag('', `sealed, goes on in ${partition.children.join(' and ')}`),
    rates.get(partition.id)?.hot && tag('warn', 'hot'),
    h('span', { class: 'problem' }, partition.problem),
  ];
  const hasRanges = topic.partitions.some(partition => partition.parents.length > 0);
  return card(
    'partitions',
    'Partitions',
    table(
      'partitions',
      topic.partitions,
      [
        {
          title: 'Id',
          by: one => one.id,
          cell: one =>
            link('messages', { topic: topic.name, partition: one.id }, { title: 'Its messages' }, one.id),
        },
        { title: 'Leader', by: one => one.leader, cell: one => chip(one.leader) },
        {
          title: 'Replicas',
          cell: one => one.replicas.map(broker => chip(broker, !one.inSync.includes(broker))),
        },
        ...(hasRanges
          ? [{ title: 'Keys', cell: one => h('code', {}, `${one.range.root}: ${keyRange(one.range)}`) }]
          : []),
        figures('Start', one => one.startOffset),
        figures('End', one => one.endOffset),
        figures('Size', one => one.bytes, bytes),
        {
          ...figures('Traffic', rateOf),
          cell: one => gauge(rate(rateOf(one)), rateOf(one) / top, colour(one.leader)),
        },
        { title: 'Note', wide: true, by: one => one.problem === null, cell: note },
      ],
      { textOf: one => `${one.id} ${one.problem ?? ''}` },
    ),
  );
}
