"use strict";

const report = JSON.parse(document.getElementById("report").textContent);

const whole = (value) => Math.round(value).toLocaleString("en-US");
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

// Strings among the children become text nodes, so no data is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function panel(title, ...children) {
  return element("div", "panel", element("h3", "", title), ...children);
}

function table(headings, rows) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  return element("table", "figures", row("th", headings), ...rows.map((cells) => row("td", cells)));
}
