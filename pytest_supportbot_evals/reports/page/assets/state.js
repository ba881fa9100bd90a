// The data, and what the reader has chosen. All choices live in the address, so links share them.

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const DATA = readJson("views");
const ROWS = readJson("rows");
const SUITES = DATA.suites;

const repeatsBySuite = SUITES.map(() => new Map());
for (const row of ROWS) {
  const byId = repeatsBySuite[row.suite];
  if (!byId.has(row.id)) byId.set(row.id, []);
  byId.get(row.id).push(row);
}
const repeatsOf = (suite, id) => repeatsBySuite[suite]?.get(id) ?? [];

const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(changes, from = state()) {
  const entries = Object.entries({ view: "evals", ...from, ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
}

function go(changes) {
  location.hash = address(changes);
}

const rowLink = (row) => address({ row: row.id, of: SUITES[row.suite].label, repeat: row.repeat });

function findRow(label, id, repeat) {
  const repeats = repeatsOf(
    SUITES.findIndex((suite) => suite.label === label),
    id,
  );
  return repeats.find((row) => (row.repeat ?? 0) === Number(repeat ?? 0));
}

function matches(row, query) {
  if (!query) return true;
  row.text ??= [row.id, row.reason, row.reasons, row.tags, row.input, row.expected, row.output]
    .map((value) => (value == null ? "" : brief(value)))
    .join("\n")
    .toLowerCase();
  return row.text.includes(query.trim().toLowerCase());
}

const isWanted = (row, { suite, q }) =>
  (!suite || SUITES[row.suite].group === suite) && matches(row, q);

/** A labelled menu of [value, text] options that sets one part of the address. */
function menu(label, name, options, chosen, alsoSets = {}) {
  const onchange = ({ target }) => go({ ...alsoSets, [name]: target.value });
  const drawn = options.map(([value, text]) =>
    h("option", { value, selected: value === (chosen ?? "") }, text ?? value),
  );
  return h("label", h("span", label), h("select", { name, onchange }, drawn));
}

function suiteMenu(rows, chosen, alsoSets) {
  const groups = unique(rows.map((row) => SUITES[row.suite].group)).map((group) => [group]);
  return menu("Suite", "suite", [["", "All"], ...groups], chosen, alsoSets);
}

/** Typing redraws the results alone, and leaves no trail in the browser's history. */
function searchBox(redraw) {
  const oninput = ({ target }) => {
    history.replaceState(null, "", address({ q: target.value }));
    redraw();
  };
  const input = h("input", {
    type: "search",
    name: "q",
    value: state().q,
    placeholder: "Id, text or reason",
    oninput,
  });
  return h("label", h("span", "Search"), input);
}
