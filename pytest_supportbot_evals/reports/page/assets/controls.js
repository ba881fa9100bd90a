// What the reader has chosen. All choices live in the address, so links share them.

const choicesIn = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const choices = () => choicesIn(location.hash);

function address(changes, from = choices()) {
  const entries = Object.entries({ ...from, ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
}

/** It names no view, so the row opens over the one that is showing. */
const rowLink = (row) =>
  address({ row: row.id, of: SUITES[row.suite].label, repeat: row.repeat }, {});

/** A labelled menu of [value, text] options that sets one part of the address. */
function menu(label, name, options, chosen = "", alsoSets = {}) {
  const onchange = ({ target }) => go(address({ ...alsoSets, [name]: target.value }));
  const option = ([value, text = value]) =>
    h("option", { value, selected: value === chosen }, text);
  return h("label", h("span", label), h("select", { name, onchange }, options.map(option)));
}

/** A menu that narrows a list to one of `values`. It is left out if there are none. */
function filterMenu(label, name, values, alsoSets) {
  const chosen = choices()[name];
  const options = unique([...values, chosen]).map((value) => [value]);
  return options.length > 0 && menu(label, name, [["", "All"], ...options], chosen, alsoSets);
}

/** A search box and its results. Typing redraws the results alone. */
function searched(placeholder, draw, ...otherControls) {
  const results = h("div", draw(choices()));
  const oninput = ({ target }) => {
    amendAddress({ q: target.value });
    show(results, draw(choices()));
  };
  const input = h("input", { type: "search", name: "q", value: choices().q, placeholder, oninput });
  return [h("div.controls", h("label", h("span", "Search"), input), otherControls), results];
}
