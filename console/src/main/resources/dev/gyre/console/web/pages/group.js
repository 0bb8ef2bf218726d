import { visible } from '../lib/content.js';
import { h } from '../lib/dom.js';
import { largest, whole } from '../lib/format.js';
import { card, gauge, heading, link, partitionLink, stats, tag, whenLoaded } from '../lib/parts.js';
import { use } from '../lib/sources.js';
import { figures, table } from '../lib/table.js';
import { trend } from '../lib/trend.js';
import { lagOf } from './groups.js';

export function groupPage({ name = '' }) {
  const source = use('group', { name });
  return [
    heading(name),
    whenLoaded(source, ({ group, totals }) => [
      stats({
        Members: whole(group.members.length),
        Topics: whole(totals.topics.length),
        Partitions: whole(group.partitions.length),
        Lag: [lagOf(totals), trend(source, totals.lag)],
      }),
      partitionsCard(group),
      membersCard(group),
    ]),
  ];
}

function partitionsCard({ members, partitions }) {
  const names = new Map(members.map(member => [member.id, member.name]));
  const top = largest(partitions.map(place => place.lag));
  const reader = place =>
    place.stage === 'READABLE' ? visible(names.get(place.owner) ?? '') : tag('', place.stage.toLowerCase());
  const offset = place =>
    link(
      'messages',
      { topic: place.topic, partition: place.partition, from: 'offset', at: place.offset },
      { title: 'The messages from here on' },
      whole(place.offset),
    );
  const note = place =>
    h(
      'span',
      { class: 'problem' },
      place.problem ??
        (place.missed > 0 && `Records deleted before the group had them: ${whole(place.missed)}.`),
    );
  return card(
    'places',
    'Partitions',
    table(
      'places',
      partitions,
      [
        { title: 'Partition', cell: partitionLink },
        { title: 'Read by', cell: reader },
        { ...figures('Offset', place => place.offset), cell: offset },
        figures('End', place => place.endOffset),
        { ...figures('Lag', place => place.lag), cell: place => gauge(whole(place.lag), place.lag / top) },
        { title: 'Note', wide: true, cell: note },
      ],
      { textOf: place => `${place.topic}/${place.partition} ${names.get(place.owner) ?? ''}` },
    ),
  );
}

function membersCard({ members, partitions }) {
  const owned = Map.groupBy(partitions, place => place.owner);
  return card(
    'members',
    'Members',
    table(
      'members',
      members,
      [
        { title: 'Member', by: member => member.name, cell: member => visible(member.name) },
        { title: 'Address', cell: member => h('code', {}, member.address) },
        figures('Partitions', member => owned.get(member.id)?.length ?? 0),
      ],
      { textOf: member => `${member.name} ${member.address}`, empty: 'No member is running.' },
    ),
  );
}
