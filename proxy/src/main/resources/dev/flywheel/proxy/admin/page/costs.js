// What the cache saves for each table and shape of read, and what other settings would give.

import {call} from './api.js';
import {byId, cell, element, meter, numberCell, showRows} from './dom.js';
import * as format from './format.js';

/** With fewer, chance decides the forecast. */
const ENOUGH_SAMPLES = 1000;

const SHAPES = {
  get_item: 'GetItem',
  batch_get_item: 'BatchGetItem',
  scan: 'Scan',
  query_partition: 'Query of a partition',
  query_equal: 'Query with =',
  query_comparison: 'Query with < or >',
  query_between: 'Query with BETWEEN',
  query_begins_with: 'Query with begins_with',
  after_writes: 'The cache’s own reads after writes',
};

/** While the field holds no valid price, the server's default applies. The summary names it. */
export function fetchCosts() {
  const price = byId('price');
  const given = price.value && price.validity.valid;
  return call(given ? `advice?price=${price.valueAsNumber.toFixed(6)}` : 'advice');
}

function row(key, name, {lookups, hitRate, readUnitsWithout, readUnitsWith, dollarsSaved}) {
  return {
    key,
    cells: [
      name,
      cell('', meter(format.percent(hitRate), hitRate)),
      numberCell(lookups),
      numberCell(readUnitsWithout),
      numberCell(readUnitsWith),
      numberCell(dollarsSaved, format.dollars),
    ],
  };
}

function rowsOf(table) {
  const shapes = table.shapes.map((shape) => {
    const name = SHAPES[shape.shape] + (shape.index ? ` on ${shape.index}` : '');
    return row(`${table.name} ${name}`, cell('name part', name), shape);
  });
  return [row(table.name, cell('name', table.name), table), ...shapes];
}

function showForecast(id, points, label) {
  showRows(byId(id), points.map((point) => ({
    key: String(point.factor),
    cells: [
      cell(point.factor === 1 ? 'now' : '', label(point), point.factor === 1 ? ' (now)' : ''),
      cell('bar', meter(format.percent(point.hitRate), point.hitRate)),
    ],
  })));
}

export function showCosts({shadow, price, total, tables, sizes, lifetimes, sampledLookups}) {
  const loses = total.dollarsSaved < 0;
  const verb = (shadow ? ['would save', 'would lose'] : ['saves', 'loses'])[Number(loses)];
  byId('savings').replaceChildren(
    element('strong', loses ? 'bad' : 'good', `The cache ${verb} ${format.dollars(Math.abs(total.dollarsSaved))} a month.`),
    ` At $${price} for a million read units, cacheable reads cost ${format.dollars(total.dollarsWithout)} without it `
      + `and ${format.dollars(total.dollarsWith)} with it.`);
  showRows(byId('costs'), tables.flatMap(rowsOf));
  showForecast('by-size', sizes, ({sizeBytes}) => format.bytes(sizeBytes));
  showForecast('by-lifetime', lifetimes, ({factor}) => (factor < 1 ? `× 1/${1 / factor}` : `× ${factor}`));
  byId('sampled').textContent = `estimated from ${format.count(sampledLookups, 'sampled look-up')}`
    + (sampledLookups < ENOUGH_SAMPLES ? ': too few to rely on' : '');
}
