// Actions on the server, each followed by a message that says how it went.

import {call} from './api.js';
import {byId} from './dom.js';

const MILLIS = {good: 4000, warn: 8000, bad: 8000};
let timer;

function toast(tone, text) {
  const box = byId('toast');
  box.role = tone === 'bad' ? 'alert' : 'status';
  Object.assign(box, {className: tone, textContent: text, hidden: false});
  clearTimeout(timer);
  timer = setTimeout(() => (box.hidden = true), MILLIS[tone]);
}

function caveat({stillBypassed, offInSettings}) {
  if (stillBypassed) return 'It stays uncached while all tables are bypassed.';
  return offInSettings && 'It stays uncached, since its settings turn caching off.';
}

export const toastFailure = (error) => toast('bad', `Failed: ${error.message}`);

/** Changes the cache. */
export const act = (path, body) => call(path, body).then(
  (answer) => (caveat(answer) ? toast('warn', `${answer.done}. ${caveat(answer)}`) : toast('good', answer.done)),
  toastFailure);
