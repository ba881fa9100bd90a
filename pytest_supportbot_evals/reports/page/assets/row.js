// One row: as a line in a list, and opened in full.

const OUTCOME_TEXTS = { pass: "✓ pass", miss: "✕ miss", error: "! error", skipped: "– skipped" };

const LONGEST_OBJECT = 150; // in a list of rows, a longer one is only a dump

const rowName = (row) =>
  repeatsOf(row.suite, row.id).length > 1 ? `${row.id} #${row.repeat ?? 0}` : row.id;

const toneOf = (row) => (row.failing || row.broken ? "failing" : row.outcome);

function outcomePill(row) {
  const text = OUTCOME_TEXTS[row.outcome];
  return pill(toneOf(row), row.standing ? `${text}, ${row.standing}` : text);
}

const checkPill = (name, passed) => pill(passed ? "pass" : "fail", `${passed ? "✓" : "✕"} ${name}`);

const cutNote = (row) =>
  row.trimmed && hint("Some details are cut to keep this page small. The run record has them.");

function lineHead(labels) {
  const cells = ["Row", ...labels].map((label) => h("span", label));
  return h("div.line.head", { "aria-hidden": "true" }, cells);
}

/** `cells` maps three labels to values. */
function rowLine(row, cells, note = SUITES[row.suite].label) {
  const name = spaced(words("b", rowName(row)), toneOf(row) === "failing" && outcomePill(row));
  const cell = ([label, value]) =>
    h("span", { "data-label": label }, words("span.clamp", glimpse(value)));
  const first = h("span", name, h("small", note));
  return h("a.line", { href: rowLink(row) }, first, Object.entries(cells).map(cell));
}

/** The differences that the scorer behind `reason` found, as [expected, actual]. */
function differences({ panels = [], missDetails = {} }, reason) {
  const isBehind = ({ cause }) => cause === reason || !Object.hasOwn(missDetails, reason);
  const diffs = panels.filter((panel) => panel.layout === "diff" && isBehind(panel));
  const lines = diffs.flatMap((panel) => panel.rows.filter((_, i) => panel.marks[i] === "bad"));
  const column = (place) =>
    lines.map((cells) => [...cells.slice(0, -2), cells.at(place)].join(": "));
  return lines.length ? [column(-2), column(-1)] : null;
}

/** What a row expected and got, narrowed to what it is listed for. */
function expectedAndActual(row, reason) {
  const { expected, missDetails = {} } = row;
  if (row.outcome === "error") return [expected, row.detail ?? row.reason];
  const found = differences(row, reason);
  if (found) return found;
  const isOneOfSeveral = Object.hasOwn(missDetails, reason);
  if (isOneOfSeveral && reason !== row.reason) return [null, missDetails[reason]];
  const output = row.output ?? row.conversation?.at(-1)?.content;
  if (!isMapping(output)) return [expected, output];
  const asked = Object.entries(output).filter(
    ([name]) => isMapping(expected) && Object.hasOwn(expected, name),
  );
  if (asked.length) return [expected, Object.fromEntries(asked)];
  if (glimpse(output).length <= LONGEST_OBJECT) return [expected, output];
  const detail = isOneOfSeveral ? missDetails[reason] : row.detail;
  return [null, detail ?? `${Object.keys(output).length} fields: open the row to see them`];
}

function resultLines(rows, firstSize, reason) {
  const line = (row) => {
    const [Expected, Actual] = expectedAndActual(row, reason);
    return rowLine(row, { Input: row.input, Expected, Actual });
  };
  return [lineHead(["Input", "Expected", "Actual"]), paged(rows, line, firstSize, 50)];
}

function conversation(row) {
  const { conversation: messages, turn } = row;
  const isSimulated = spansOf(row).some(({ kind }) => kind === "customer");
  let number = 0;
  return messages.map((message) => {
    if (typeof message === "string") return hint(message);
    const side = message.role === "assistant" ? "assistant" : "user";
    if (side === "user" || !number) number++;
    const missed = side === "assistant" && number === turn;
    const caption = spaced(
      `Turn ${number}, ${isSimulated && side === "user" ? "simulated customer" : message.role}`,
      missed && pill("fail", "✕ first miss"),
    );
    const selector = `div.bubble.${side}${missed ? ".missed" : ""}`;
    return h(selector, h("small", caption), valueBox(message.content));
  });
}

function judgement({ label, verdict, rubric, output, context, votes }, row) {
  const vote = ([model, said, reason]) =>
    h(
      "div.vote",
      spaced(pill(said ?? "skipped", said ?? "abstained"), h("b", model)),
      words("p", reason),
    );
  return [
    h("h3", "The judge says ", pill(verdict), label && [" and the label says ", pill(label)]),
    votes && [
      words("p.hint.rubric", DATA.rubrics[rubric]),
      asText(output) !== asText(row.output) && titled("Judged answer", valueBox(output)),
      votes.map(vote),
      folded("The rubric and the evidence", () => [
        titled("Rubric", valueBox(DATA.rubrics[rubric])),
        context != null && titled("Evidence", evidence(context)),
      ]),
    ],
  ];
}

function result(row) {
  if (row.conversation && !row.panels && (row.output ?? row.expected) == null) return null;
  const actual = row.output == null ? hint("Nothing was given to a scorer.") : valueBox(row.output);
  const expected = row.expected != null && titled("Expected", valueBox(row.expected));
  const inFull = () => h("div.columns", expected, titled("Actual", actual));
  if (!row.panels) return [h("h3", "Result"), inFull()];
  // Panels pick out the fields that matter, but an answer in words is always worth reading.
  const panels = row.panels.map((panel) => scorerPanel(panel));
  const shownByDiff = row.panels.some((panel) => panel.layout === "diff");
  if (typeof row.output === "string" && !shownByDiff) return [h("h3", "Result"), inFull(), panels];
  return [panels, folded("Expected and actual, in full", inFull)];
}

function sideBySide(title, rows, name) {
  const card = (other) =>
    titled(
      spaced(h("a", { href: rowLink(other) }, name(other)), outcomePill(other)),
      valueBox(outline(other.output ?? other.reason ?? "")),
    );
  return rows.length > 1 && [h("h3", title), h("div.columns", paged(rows, card, 12))];
}

function rerunCommand(row) {
  const { launcher, options, folder } = DATA.rerun;
  const command = h("pre.value", `${launcher} ${row.node} ${options}`.trim());
  const copy = ({ target }) => {
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(
      () => (target.textContent = "Copied"),
      () => (target.textContent = "Selected"),
    );
  };
  return [
    h("h3", "Run this row again ", folder && h("small", `in the folder ${folder}`)),
    h("div.command", command, h("button", { onclick: copy }, "Copy")),
  ];
}

function whyItFailed(row) {
  const reasons = (row.reasons ?? [row.reason]).map((reason) => words("div", h("b", reason)));
  return h(
    `div.callout.${toneOf(row)}`,
    reasons,
    row.detail && words("pre", row.detail),
    row.traceback && titled("Where it was raised", h("pre", row.traceback)),
  );
}

function dialogHeader(title, subtitle) {
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  return h("header", h("div", h("h2", { id: "row-title" }, title), h("small", subtitle)), close);
}

function missingRow(id, label) {
  const search = h("a", { href: address({ view: "evals", q: id }, {}) }, "Search for its id");
  const text = hint(`This report has no row ${id} in ${label}. `, search);
  return [dialogHeader("No such row"), h("article", text)];
}

function rowInFull(row) {
  const { group, label, dataset } = SUITES[row.suite];
  const source = dataset && (row.line ? `${dataset}, line ${row.line}` : dataset);
  const rivals = SUITES.flatMap((other, place) =>
    other.group === group ? repeatsOf(place, row.id).slice(0, 1) : [],
  );
  const checks = Object.entries(row.checks ?? {}).map((each) => checkPill(...each));
  const tags = (row.tags ?? []).map((tag) => pill("tag", tag));
  const change = changeSinceBase(row);
  const body = [
    row.reason && whyItFailed(row),
    cutNote(row),
    h("div", spaced(checks, tags)),
    figures(row.figures ?? {}),
    h("h3", "Input"),
    valueBox(row.input),
    change?.before && [h("h3", "Before and after"), beforeAndAfter(change)],
    result(row),
    row.conversation && [h("h3", "Conversation"), conversation(row)],
    row.verdicts?.map((each) => judgement(each, row)),
    sideBySide("Repeats", repeatsOf(row.suite, row.id), (other) => `Repeat ${other.repeat ?? 0}`),
    sideBySide("On each model and variant", rivals, (other) => SUITES[other.suite].setup),
    row.spans && [h("h3", "Trace"), waterfall(row)],
    rerunCommand(row),
  ];
  const title = spaced(words("bdi", rowName(row)), outcomePill(row));
  return [dialogHeader(title, unique([label, source]).join(" · ")), h("article", body)];
}
