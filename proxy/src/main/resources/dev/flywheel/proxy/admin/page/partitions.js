// Each table as a strip of its partitions: as wide as their share of the hashes, tinted by heat.

import {byId, element, styled} from './dom.js';
import * as format from './format.js';

const MOST_TABLES = 12;

function range({id, firstHash, lastHash, sizeBytes, items, readUnitsPerSecond, writeUnitsPerSecond, heat}) {
  const tone = heat >= 0.8 ? 'bad' : heat >= 0.5 ? 'warn' : 'info';
  const block = element('div', `range ${tone}`,
    element('span', '', format.percent(heat)), element('small', '', format.bytes(sizeBytes)));
  block.title = `Partition ${id}: ${format.count(items, 'item')}, ${format.bytes(sizeBytes)}, `
    + `${format.number(readUnitsPerSecond)} read and ${format.number(writeUnitsPerSecond)} write units a second`;
  return styled(block, {width: (lastHash - firstHash + 1) / 2 ** 16, heat: Math.min(1, heat)});
}

function strip([table, partitions]) {
  const total = (field) => partitions.reduce((sum, partition) => sum + partition[field], 0);
  const note = `${format.count(partitions.length, 'partition')} · ${format.count(total('items'), 'item')} · `
    + `${format.number(total('readUnitsPerSecond'))} read and ${format.number(total('writeUnitsPerSecond'))} write units/s`;
  return element('div', 'ring',
    element('p', '', element('span', 'name', table), element('small', '', note)),
    element('div', 'ranges', ...partitions.map(range)));
}

export function showPartitions({partitions}) {
  const hottest = ([, own]) => Math.max(...own.map((partition) => partition.heat));
  const tables = [...Map.groupBy(partitions, (partition) => partition.table)];
  const shown = tables.toSorted((a, b) => hottest(b) - hottest(a)).slice(0, MOST_TABLES);
  const strips = tables.filter((table) => shown.includes(table)).map(strip);
  if (tables.length > shown.length) {
    strips.push(element('small', '', `and ${format.count(tables.length - shown.length, 'cooler table')}`));
  }
  byId('partitions').replaceChildren(...strips);
}
