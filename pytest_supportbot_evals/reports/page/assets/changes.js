// Before and after: what was edited in the prompts, and what that did to each row.

function promptChange({ part, diff, note }) {
  const piece = (each) =>
    typeof each === "string" ? each : [each[0] && h("del", each[0]), each[1] && h("ins", each[1])];
  const pieces = diff.map((each, i) => (i || typeof each !== "string" ? each : each.trimStart()));
  const title = h("h3", spaced(part, h("small", note)));
  return h("div.card.padded.prompt", title, words("div.value", pieces.map(piece)));
}

const promptChanges = (prompts) => h("div.columns.prompts", paged(prompts, promptChange, 4, 20));

/** A changed row with its two sides. `a` is a result of this run, or absent for the base. */
function withSides(change, { a, b }) {
  const { id, repeat } = change;
  const before = a == null ? change.before : findRow(a, id, repeat);
  const names = a == null ? ["Before", "Now"] : ["A", "B"];
  return { ...change, suite: b, before, after: findRow(b, id, repeat), names };
}

function changeSinceBase(row) {
  const pair = DATA.changes?.suites.find(({ b }) => b === row.suite);
  const change = pair?.rows.find(({ id, repeat }) => findRow(row.suite, id, repeat) === row);
  return change && withSides(change, pair);
}

/** All that the scorers were given, so that a miss in one of them lines up with a pass in all. */
const outputsOf = (side) => side.outputs ?? [side.output];
const outputsText = (side) => outputsOf(side).map(outline).join("\n\n");

/** The first of the ways to write two answers in which they differ. */
function answerTexts(sides) {
  const transcript = (side) => side.conversation?.map((m) => `${m.role}: ${m.content}`).join("\n");
  const json = (value) => JSON.stringify(value);
  const ways = [outputsText, (side) => outputsOf(side).map(json).join("\n\n"), transcript];
  const texts = ways.map((way) => sides.map(way));
  return texts.find(([a, b]) => a && b && a !== b) ?? texts[0];
}

function beforeAndAfter({ before, after, passes, names }) {
  const sides = [before, after];
  const answered = sides.map((side) => side?.output != null || side?.outputs || side?.conversation);
  const marked = answered.every(Boolean) ? wordDiff(...answerTexts(sides)) : [];
  const moved = Object.keys(before?.checks ?? {}).filter(
    (name) => after?.checks?.[name] === !before.checks[name],
  );
  const column = (side, i) => {
    const tone = isFailure(side) ? "fail" : side.outcome;
    const title = spaced(
      names[i],
      pill(tone, OUTCOME_TEXTS[side.outcome]),
      passes && h("small", `passed ${passes[i]} of ${passes[2]}`),
      moved.map((name) => checkPill(name, side.checks[name])),
      side.reason && words("small", side.reason),
    );
    const answer = answered[i] ? (marked[i] ?? outputsText(side)) : (side.detail ?? "No answer.");
    return h(`div.side.${tone}`, h("h4", title), words("div.value", answer));
  };
  return h(
    "div.columns",
    sides.map((side, i) => side && column(side, i)),
  );
}

/** A field of the dataset's row, and what it was if it has been edited. */
function datasetField(label, name, { before, after }) {
  const [was, now] = [before, after].map((side) => side && name in side && brief(side[name]));
  const isEdited = typeof was === "string" && typeof now === "string" && was !== now;
  const text = isEdited
    ? wordDiff(was, now).flatMap((side, i) => [i > 0 && " → ", side])
    : now || was;
  return text && [h("dt", label), words(isEdited ? "dd.edited" : "dd.clamp", text)];
}

function changeCard(change) {
  const { id, suite, before, after } = change;
  const row = after ?? (before.suite != null && before);
  const name = row ? h("a", { href: rowLink(row), dir: "auto" }, id) : words("bdi", id);
  const fields = [
    datasetField("Input", "input", change),
    datasetField("Expected", "expected", change),
  ];
  return h(
    "article.change",
    h("div", h("b", name), h("small", SUITES[suite].label)),
    h("div", h("dl", fields), beforeAndAfter(change)),
  );
}

/** The rows of some pairs of results, by the kind of change. */
function changedRows(pairs, query) {
  const all = pairs.flatMap((pair) => pair.rows.map((change) => withSides(change, pair)));
  const found = all.filter(
    ({ id, before, after }) =>
      !query ||
      (after && matches(after, query)) ||
      contains(searchable(id, before?.output, before?.reason), query),
  );
  const byKind = Map.groupBy(found, (change) => change.kind);
  const section = ([kind, title]) =>
    byKind.has(kind) && [
      h("h3", { id: `rows-${kind}` }, `${title} (${count(byKind.get(kind).length)})`),
      h("div.card.list", paged(byKind.get(kind), changeCard, 8, 50)),
    ];
  return [
    found.length ? Object.entries(DATA.kinds).map(section) : empty("No row differs."),
    pairs.map(({ cut }) => cut && hint(cut)),
  ];
}

const checkLines = (lines) => lines.map((line) => h("p.check-line", line));

function changesView() {
  const { against, prompts, suites, others } = DATA.changes;
  const summary = ({ title, rates, sentence, checks }) =>
    h("li", spaced(h("b", title), rates, h("small", sentence)), checkLines(checks));
  const list = ({ suite, q }) =>
    changedRows(
      suites.filter(({ b }) => isChosen(SUITES[b], { suite })),
      q,
    );
  const changed = suites.filter((pair) => pair.rows.length).map(({ b }) => ({ suite: b }));
  return [
    prompts.length > 0 && [h("h2", "What changed in the prompts"), promptChanges(prompts)],
    h("h2", "What changed in the answers"),
    hint(against),
    h(
      "ul.summaries",
      paged(suites, summary, 5, 50),
      others.map((line) => h("li", line)),
    ),
    changed.length > 0 && searched("Id, text or reason", list, suiteMenu(changed)),
  ];
}
