// The hot keys of one table or of all, and the form that explains or evicts a typed key.

import {call} from './api.js';
import {button, byId, cell, element, meter, showRows} from './dom.js';
import * as format from './format.js';
import {act, toastFailure} from './toast.js';

const form = byId('key-form');
const chosenTable = () => byId('key-table').value;

export const fetchHotKeys = () => {
  const query = new URLSearchParams({limit: byId('key-count').value, ...(chosenTable() && {table: chosenTable()})});
  return call(`hot-keys?${query}`).catch((refusal) => refusal);
};

/** Offers these tables. The list is left alone while it is the same, or it would close under the pointer. */
export function showTableChoice(tables) {
  const select = byId('key-table');
  const names = [...new Set(['', ...tables.map(({name}) => name), select.value])];
  if (names.join() !== [...select.options].map(({value}) => value).join()) {
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name || 'All tables', name, false, name === chosen)));
  }
}

/** Takes the keys, or the reason why the server withholds them. */
export function showHotKeys({keys = [], message = 'No item has been read lately.'}) {
  byId('hot-keys').dataset.empty = message;
  showRows(byId('hot-keys'), keys.map(({table, key, readsPerSecond}) => ({
    key: JSON.stringify([table, key]),
    cells: [
      cell('key', element('code', '', format.key(key)), element('small', '', table)),
      cell('', meter(format.number(readsPerSecond), readsPerSecond / keys[0].readsPerSecond)),
      cell('actions', button('Explain', () => explain({table, key})), button('Evict', () => act('evict', {table, key}))),
    ],
  })));
}

function ages({ageSeconds, expiresInSeconds: left}) {
  const end = left > 0 ? `expires in ${format.duration(left)}` : `expired ${format.duration(-left)} ago`;
  return `read ${format.duration(ageSeconds)} ago, and ${end}`;
}

function aboutItem(item) {
  const next = item.wouldHit ? 'A GetItem would hit.' : `A GetItem would miss: ${item.missReason.replaceAll('_', ' ')}.`;
  if (!item.heldIn) return `The item is not cached. ${next}`;
  const what = item.exists ? `cached (${format.bytes(item.sizeBytes)})` : 'known to be absent';
  return `The item is ${what}. It was ${ages(item)}. ${next}`;
}

function aboutPartition(partition) {
  if (!partition.ranges) return 'No query’s rows of its partition are cached.';
  return `${partition.whole ? 'All' : 'Part'} of its partition is cached: ${format.count(partition.rows, 'row')}, `
    + `and ${format.number(partition.holes)} to be read again. The oldest range was ${ages(partition)}.`;
}

const explain = (request) => call('explain', request).then(({table, key, caching, item, partition}) => {
  const lines = [!caching && 'The table is bypassed.', item && aboutItem(item), aboutPartition(partition)];
  byId('explanation').replaceChildren(
    element('code', '', `${table}: ${format.key(key)}`),
    ...lines.filter(Boolean).map((line) => element('p', '', line)));
}, toastFailure);

byId('key-table').onchange = byId('key-count').onchange = () => fetchHotKeys().then(showHotKeys);

form.onsubmit = (event) => {
  event.preventDefault();
  const key = [form.elements.partition.value, form.elements.sort.value].filter(Boolean);
  const request = {table: chosenTable(), key};
  if (!request.table) toastFailure(new Error('choose the key’s table first'));
  else if (event.submitter.value === 'evict') act('evict', request);
  else explain(request);
};
