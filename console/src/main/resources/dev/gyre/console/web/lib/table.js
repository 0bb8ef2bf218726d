// A table that sorts, filters and pages, so that the document stays small however many rows there are.

import { h } from './dom.js';
import { whole } from './format.js';
import { quiet } from './parts.js';
import { choice } from './state.js';

const PAGE_ROWS = 25;

/**
 * A column is {title, cell(row), by(row), number, wide}; with `by` it can be sorted. Only the cells of the
 * rows in view are made. `textOf` gives what the filter searches in a row.
 */
export function table(id, rows, columns, { textOf, empty = 'There are none.' } = {}) {
  const [filter, setFilter] = choice(`${id} filter`, '');
  const [order, setOrder] = choice(`${id} order`, null);
  const [wanted, setPage] = choice(`${id} page`, 0);
  if (rows.length === 0) {
    return quiet(empty);
  }
  const found = sorted(
    rows.filter(row => !filter || textOf(row).toLowerCase().includes(filter.toLowerCase())),
    order,
    columns,
  );
  const first = PAGE_ROWS * Math.max(0, Math.min(wanted, Math.ceil(found.length / PAGE_ROWS) - 1));
  const shown = found.slice(first, first + PAGE_ROWS);

  const title = (column, index) => {
    const direction = order?.index === index ? order.direction : 0;
    const sort = () => {
      setOrder({ index, direction: -direction || (column.number ? -1 : 1) });
      setPage(0);
    };
    return h(
      'th',
      {
        scope: 'col',
        class: classOf(column),
        'aria-sort': direction !== 0 && (direction > 0 ? 'ascending' : 'descending'),
      },
      column.by ? h('button', { class: 'plain', onclick: sort }, column.title) : column.title,
    );
  };
  const turn = (step, text, disabled) =>
    h('button', { disabled, onclick: () => setPage(first / PAGE_ROWS + step) }, text);

  return h(
    'div',
    { id: `${id}-table`, class: 'stack' },
    (rows.length > PAGE_ROWS || filter !== '') &&
      h(
        'div',
        { class: 'tools' },
        textOf &&
          h('input', {
            type: 'search',
            placeholder: 'Filter',
            'aria-label': 'Filter',
            oninput: event => setFilter(event.target.value),
          }),
        h(
          'span',
          { class: 'quiet' },
          found.length === 0
            ? 'No match'
            : `${whole(first + 1)}–${whole(first + shown.length)} of ${whole(found.length)}`,
        ),
        turn(-1, 'Previous', first === 0),
        turn(1, 'Next', first + PAGE_ROWS >= found.length),
      ),
    h(
      'div',
      { class: 'scroller' },
      h(
        'table',
        {},
        h('thead', {}, h('tr', {}, columns.map(title))),
        h(
          'tbody',
          {},
          shown.map(row =>
            h(
              'tr',
              {},
              columns.map(column => h('td', { class: classOf(column) }, column.cell(row))),
            ),
          ),
        ),
      ),
    ),
  );
}

/** A column of figures. */
export const figures = (title, of, format = whole) => ({
  title,
  number: true,
  by: row => Number(of(row)),
  cell: row => format(of(row)),
});

const classOf = column => (column.number && 'number') || (column.wide && 'wide');

function sorted(rows, order, columns) {
  const by = columns[order?.index]?.by;
  return by ? rows.sort((a, b) => order.direction * ((by(a) > by(b)) - (by(a) < by(b)))) : rows;
}
