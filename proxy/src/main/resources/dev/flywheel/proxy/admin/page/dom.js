// Builds elements. Strings become text nodes, so a key or a table's name is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), {className});
  made.append(...children);
  return made;
}

export function button(label, onclick) {
  return Object.assign(element('button', '', label), {onclick});
}

export function styled(target, variables) {
  Object.entries(variables).forEach(([name, value]) => target.style.setProperty(`--${name}`, value));
  return target;
}

/** A figure beside a bar that is filled to a share from 0 to 1. */
export function meter(text, share) {
  const bar = styled(element('i', ''), {share: `${100 * (share ?? 0)}%`});
  return element('div', 'meter', element('span', '', text), bar);
}

/**
 * Shows rows of cells, keyed by a string. Rows stay and buttons keep their identity from one second
 * to the next, so focus survives. While the pointer is on a button no row moves, or a click could
 * land on another key.
 */
export function showRows(body, rows) {
  const before = new Map([...body.rows].map((row) => [row.dataset.key, row]));
  const after = rows.map(({key, cells}) => {
    const row = before.get(key) ?? element('tr', '', ...cells);
    row.dataset.key = key;
    cells.forEach((cell, i) => row.cells[i].isEqualNode(cell) || row.cells[i].replaceWith(cell));
    return row;
  });
  const same = after.length === body.rows.length && after.every((row, i) => row === body.rows[i]);
  if (!same && !body.querySelector('button:hover, button:focus-visible')) {
    body.replaceChildren(...after);
  }
}
