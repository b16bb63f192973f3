// Type-checks dashboards against Grafana's published schema, and prints what does not fit.
// Usage: node check-dashboards.js SCRATCH_FOLDER DASHBOARD...

const fs = require('fs');
const path = require('path');
const ts = require('typescript');

const [scratch, ...files] = process.argv.slice(2);
const schema = path.join(process.env.NODE_PATH, '@grafana/schema/dist/types');
const from = (file) => `import(${JSON.stringify(path.join(schema, file))})`;
const panelType = (panel, name) => `${from(`raw/composable/${panel.type}/panelcfg/x/types.gen`)}.${name}`;

// JSON spells an enum's member as its value.
const lines = [
  'export type Plain<T> = T extends string ? `${T}` : T extends object ? {[K in keyof T]: Plain<T[K]>} : T;',
];
const places = [''];

function check(place, value, type) {
  lines.push(`const value${lines.length}: Plain<${type}> = ${JSON.stringify(value)};`);
  places.push(place);
}

for (const file of files) {
  const dashboard = JSON.parse(fs.readFileSync(file, 'utf8'));
  check(file, dashboard, `${from('raw/dashboard/x/types.gen')}.Dashboard`);
  for (const panel of dashboard.panels.filter(({type}) => type !== 'row')) {
    const place = `${file}, ${panel.title}`;
    check(place, panel.options, panelType(panel, 'Options'));
    const {custom} = panel.fieldConfig.defaults;
    if (custom) check(place, custom, panelType(panel, 'FieldConfig'));
  }
}

const source = path.join(scratch, 'dashboards.ts');
fs.writeFileSync(source, lines.join('\n'));
const program = ts.createProgram([source], {
  strict: true,
  skipLibCheck: true,
  types: [],
  lib: ['lib.es2020.d.ts'],
  paths: {'@grafana/schema': [path.join(schema, 'index.d.ts')]},
});
const faults = ts.getPreEmitDiagnostics(program);
for (const {file, start, messageText} of faults) {
  const place = file ? places[file.getLineAndCharacterOfPosition(start).line] : '';
  console.log(`${place}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`);
}
process.exitCode = faults.length ? 1 : 0;
