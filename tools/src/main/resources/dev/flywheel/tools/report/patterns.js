"use strict";

document.querySelector("main").append(
  element("h1", "", "Flywheel bench"),
  element("p", "", report.method),
  ...report.sections.map(({ title, rows, notes }) =>
    element("section", "",
      element("h2", "", title),
      element("div", "panel", table(rows[0], rows.slice(1))),
      ...notes.map((note) => element("p", "", note)))),
  element("footer", "", ...report.legend.map((line) => element("p", "", line))));
