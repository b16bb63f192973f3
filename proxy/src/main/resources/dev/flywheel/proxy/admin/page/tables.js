// The lists of tables and of hot keys, with their buttons.

import {act} from './api.js';
import {button, byId, element, meter, showRows} from './dom.js';
import * as format from './format.js';
import {LAGGING_SECONDS} from './summary.js';

const OUTSIDE_WRITES = {
  followed: ['Followed', 'good'],
  followed_by_peer: ['Followed by a peer', 'good'],
  awaiting_lease: ['Not followed: awaiting the lease', 'warn'],
  impossible: ['None possible', 'good'],
  no_stream: ['Not followed: no stream', 'warn'],
  not_selected: ['Not followed: not in --follow-streams', 'warn'],
};

const cell = (className, ...children) => element('td', className, ...children);
const number = (value) => cell(value < 0 ? 'number bad' : 'number', format.number(value));
const titled = (target) => Object.assign(target, {title: target.textContent});

function outsideWrites({outsideWrites: state, streamLagSeconds: lag}) {
  const [text, tone] = OUTSIDE_WRITES[state] ?? [state.replaceAll('_', ' '), ''];
  return lag > LAGGING_SECONDS
    ? element('span', 'pill bad', `${format.duration(lag)} behind`)
    : element('span', `pill ${tone}`, text);
}

export function showTables({tables, bypassed: allBypassed}) {
  showRows(byId('tables'), tables.map((table) => {
    const {name, bypassed, recent} = table;
    return {
      key: name,
      cells: [
        titled(cell('name', name)),
        cell('', bypassed || allBypassed
          ? element('span', 'pill warn', 'Bypassed')
          : meter(format.percent(recent.hitRate), recent.hitRate)),
        number(recent.lookupsPerSecond),
        number(recent.readUnitsSavedPerSecond),
        number(table.readUnitsSaved),
        cell(table.stale ? 'number bad' : 'number', `${format.number(table.stale)} of ${format.number(table.audited)}`),
        cell('', outsideWrites(table)),
        cell('',
          button('Flush', () => confirm(`Empty the cache of ${name}?`) && act('flush', {table: name})),
          button(bypassed ? 'Resume' : 'Bypass', () =>
            (bypassed || confirm(`Send every read of ${name} to the backend?`))
              && act('bypass', {table: name, bypass: !bypassed}))),
      ],
    };
  }));
}

/** Takes the keys, or the reason why the server withholds them. */
export function showHotKeys({keys = [], message = 'No item has been read lately.'}) {
  byId('hot-keys').dataset.empty = message;
  showRows(byId('hot-keys'), keys.map(({table, key, readsPerSecond}) => ({
    key: JSON.stringify([table, key]),
    cells: [
      titled(cell('name', table)),
      titled(cell('key', element('code', '', format.key(key)))),
      cell('', meter(format.number(readsPerSecond), readsPerSecond / keys[0].readsPerSecond)),
      cell('', button('Evict', () => act('evict', {table, key}))),
    ],
  })));
}
