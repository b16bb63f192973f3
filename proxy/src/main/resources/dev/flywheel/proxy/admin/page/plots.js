// The three plots of the last five minutes.

import uPlot from './uPlot.esm.js';
import {byId} from './dom.js';
import * as format from './format.js';

const HEIGHT = 200;
const NAMES = {hit: 'Hit', miss: 'Miss', uncached_read: 'Uncached', write: 'Write'};
const clock = new Intl.DateTimeFormat(undefined, {timeStyle: 'medium', hourCycle: 'h23'});

const color = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

function plot(id, lines, {scale, axis, value}) {
  const box = byId(id);
  const common = {
    stroke: () => color('faint'),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: {show: false},
    grid: {stroke: () => color('line'), width: 1},
  };
  const times = (_, splits) => splits.map((time) => clock.format(time * 1000));
  const chart = new uPlot({
    width: box.clientWidth,
    height: HEIGHT,
    padding: [8, 22, 0, 0],
    cursor: {y: false, drag: {x: false}, sync: {key: 'time'}},
    legend: {markers: {width: 0, fill: (u, i) => u.series[i].stroke(u, i)}},
    scales: {y: scale},
    axes: [
      {...common, grid: {show: false}, size: 28, gap: 9, space: 80, values: times, incrs: [1, 2, 5, 10, 15, 30, 60, 120, 300]},
      {...common, size: 50, ...axis},
    ],
    series: [
      {class: 'unlisted'},
      ...lines.map(({label, tone, dashed, filled}) => ({
        label,
        class: dashed ? 'unlisted' : null,
        stroke: () => color(tone) + (dashed ? '99' : ''),
        fill: filled ? () => `${color(tone)}1f` : undefined,
        width: dashed ? 1 : 2,
        dash: dashed ? [4, 3] : [],
        // A lone point has no line to show it.
        points: {show: false, size: 4, filter: (u, i) => lonePoints(u.data[i])},
        value: (u, pointed, i, at) => value(at == null ? u.data?.[i].at(-1) : pointed),
      })),
    ],
  }, [[], ...lines.map(() => [])], box);
  new ResizeObserver(() => chart.setSize({width: box.clientWidth, height: HEIGHT})).observe(box);
  return (points) => {
    const columns = lines.map((line) => points.map((point) => line.read(point) ?? null));
    chart.setData([points.map((point) => point.time / 1000), ...columns]);
    chart.setLegend({idx: chart.cursor.idx});
  };
}

function lonePoints(values) {
  return [...values.keys()].filter((i) => values[i] != null && values[i - 1] == null && values[i + 1] == null);
}

/** Makes the plots that suit this server, and returns the function that gives them points. */
export function createPlots({cache}) {
  const kinds = cache && !cache.shadow ? Object.keys(NAMES) : ['uncached_read', 'write'];
  const name = (kind) => (!cache && kind === 'uncached_read' ? 'Read' : NAMES[kind]);
  const line = (kind, field, style) => (
    {label: name(kind), tone: kind, read: (point) => point.requests[kind][field], ...style});
  const labels = (text) => (_, splits) => splits.map((split) => (split == null ? '' : text(split)));
  const decade = (seconds, round) => 10 ** round(Math.log10(seconds));

  const plots = [
    plot('latency', kinds.flatMap((kind) => [line(kind, 'p50Seconds'), line(kind, 'p99Seconds', {dashed: true})]), {
      scale: {distr: 3, range: (_, min, max) => [decade(min ?? 1e-5, Math.floor), decade((max ?? 0.09) * 1.01, Math.ceil)]},
      axis: {
        splits: (u, _, min, max) => [1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10].filter((s) => s > min / 2 && s < max * 2),
        filter: (_, splits) => splits,
        values: labels(format.duration),
      },
      value: format.duration,
    }),
    plot('traffic', kinds.map((kind) => line(kind, 'perSecond', {filled: true})), {
      scale: {range: (_, min, max) => [0, Math.max(1, max * 1.1)]},
      axis: {values: labels(format.brief), size: 42},
      value: format.number,
    }),
  ];
  if (cache) {
    const hitRate = {label: 'Of all look-ups', tone: 'hit', filled: true, read: (point) => point.hitRateWithBypassed};
    plots.push(plot('hit-rate', [hitRate], {
      scale: {range: [0, 1]},
      axis: {values: labels((share) => `${Math.round(100 * share)}%`), size: 44, incrs: [0.25]},
      value: format.percent,
    }));
  }
  return (points) => plots.forEach((show) => show(points));
}
