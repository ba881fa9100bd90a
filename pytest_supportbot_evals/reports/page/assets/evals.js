// The Evals view: rows grouped by why they failed, and each suite in detail.

const OUTCOME_FILTERS = {
  broken: ["Failing or newly broken", (row) => row.failing || row.broken],
  miss: ["Missed", (row) => row.outcome === "miss"],
  error: ["Errors", (row) => row.outcome === "error"],
  pass: ["Passed", (row) => row.outcome === "pass"],
  flaky: [
    "Flaky",
    (row) =>
      ["pass", "miss"].every((outcome) =>
        repeatsOf(row.suite, row.id).some((other) => other.outcome === outcome),
      ),
  ],
  skipped: ["Skipped", (row) => row.outcome === "skipped"],
};

function isChosen({ group, model, variant }, chosen) {
  return [
    [chosen.suite, group],
    [chosen.model, model],
    [chosen.variant, variant],
  ].every(([wanted, own]) => !wanted || wanted === own);
}

function filteredRows(chosen) {
  const suites = SUITES.map((suite) => isChosen(suite, chosen));
  const hasOutcome = OUTCOME_FILTERS[chosen.outcome]?.[1] ?? (() => true);
  return ROWS.filter(
    (row) =>
      suites[row.suite] &&
      hasOutcome(row) &&
      (!chosen.tag || row.tags?.includes(chosen.tag)) &&
      matches(row, chosen.q),
  );
}

/** Failures by reason, largest first, and then the rows that did not fail. */
function groupedByReason(rows) {
  const failed = (row) => row.outcome === "miss" || row.outcome === "error";
  const groups = [
    ...Map.groupBy(rows, (row) =>
      failed(row) ? `${row.outcome} ${row.reason}` : row.outcome,
    ).values(),
  ];
  groups.sort((a, b) => b.length - a.length);
  return [groups.filter(([row]) => failed(row)), groups.filter(([row]) => !failed(row))];
}

function reasonGroup(rows, largest, open) {
  const { outcome, reason } = rows[0];
  const failing = rows.filter((row) => row.failing).length;
  const summary = h(
    `summary.${failing ? "failing" : outcome}`,
    h("b", count(rows.length)),
    h(
      "span",
      h("span.why", { pass: "Passed", skipped: "Skipped" }[outcome] ?? reason ?? "no reason given"),
      failing > 0 && [
        pill("failing", outcome === "error" ? "! error" : `✕ ${count(failing)} failing`),
        " ",
      ],
      h(
        "small",
        unique(rows.map((row) => SUITES[row.suite].group))
          .slice(0, 8)
          .join(", "),
      ),
    ),
    largest > 0 && bar(rows.length / largest),
  );
  const line = (row) =>
    rowLine(row, { Input: row.input, Expected: row.expected, Actual: row.output });
  const urgentFirst = () => rows.toSorted((a, b) => Boolean(b.failing) - Boolean(a.failing));
  const body = () => [
    lineHead(["Input", "Expected", "Actual"]),
    paged(urgentFirst(), line, rows.length > 8 ? 5 : 8, 50),
  ];
  return lazyDetails("details.reason", summary, body, open);
}

function rowsByReason(chosen) {
  const rows = filteredRows(chosen);
  const clear = [" ", h("a", { href: address({}, {}) }, "Clear the filters")];
  const status = h(
    "p.hint",
    { role: "status" },
    `Showing ${count(rows.length)} of ${count(ROWS.length)}.`,
    rows.length < ROWS.length && clear,
  );
  if (!rows.length) return [status, empty("No row matches.")];
  const [failures, others] = groupedByReason(rows);
  const few = rows.length <= 20;
  return [
    status,
    h(
      "div.card.reasons",
      h(
        "div",
        paged(
          failures,
          (group, index) => reasonGroup(group, failures[0].length, few || index === 0),
          12,
          50,
        ),
      ),
      others.map((group) => reasonGroup(group, 0, few || !failures.length)),
    ),
  ];
}

function confusionMatrix({ suite, field, note, labels, counts, mistakes }) {
  const caption = h(
    "figcaption",
    h("b", field || "Answer"),
    " ",
    h("small", `${SUITES[suite].setup} · ${note}`),
  );
  if (!labels.length)
    return h(
      "figure.card.padded",
      caption,
      hint("Too many labels for a grid. The most frequent mistakes:"),
      table(mistakes),
    );
  const largest = Math.max(...counts.flat());
  const cell = (number, right) =>
    h(
      right ? "td.pass" : "td.fail",
      { style: `--share:${number && 0.25 + (0.75 * number) / largest}` },
      number || "",
    );
  const line = (numbers, i) =>
    h(
      "tr",
      h("th", { scope: "row" }, labels[i]),
      numbers.map((number, j) => cell(number, i === j)),
    );
  const head = h(
    "thead",
    h(
      "tr",
      h("th"),
      labels.map((label) => h("th", h("span", label))),
    ),
  );
  const wordy = labels.some((label) => label.length > 4) ? ".wordy" : "";
  return h(
    "figure.card.padded.scroll",
    caption,
    h(`table.matrix${wordy}`, head, h("tbody", counts.map(line))),
  );
}

function suiteInDetail(chosen) {
  const wanted = chosen.detail ?? chosen.suite;
  const fullest = DATA.breakdowns.find((each) => each.confusions.length) ?? DATA.breakdowns[0];
  const breakdown = DATA.breakdowns.find((each) => each.group === wanted) ?? fullest;
  if (!breakdown) return null;
  const { group, tags, scorecard } = breakdown;
  const confusions = [...Map.groupBy(breakdown.confusions, (each) => each.field).values()].flat();
  return [
    h("h2", `In detail: ${group}`),
    DATA.breakdowns.length > 1 &&
      h(
        "div.controls",
        menu(
          "Details of",
          "detail",
          DATA.breakdowns.map((each) => [each.group]),
          group,
        ),
      ),
    scorecard.rows.length > 0 && [h("h3", "Scorecard"), table(scorecard)],
    tags.rows.length > 0 && [h("h3", "Pass rate by tag"), table(tags)],
    confusions.length > 0 && [
      h("h3", "Confusion matrix"),
      hint(
        "Each line is an expected answer, and each column the answer given. The outlined cells are right.",
      ),
      h("div.matrices", paged(confusions, confusionMatrix, 12)),
    ],
    !(scorecard.rows.length || tags.rows.length || confusions.length) &&
      empty("This suite has no tags, metrics or labels to break down."),
  ];
}

function evalsView(chosen) {
  const results = h("div");
  const redraw = () => show(results, rowsByReason(state()));
  const filter = (label, name, values, alsoSets) => {
    const options = unique([...values, chosen[name]]).map((value) => [value]);
    return (
      options.length > 0 && menu(label, name, [["", "All"], ...options], chosen[name], alsoSets)
    );
  };
  const inSuite = (suite) => isChosen(suite, { suite: chosen.suite });
  const tags = unique(ROWS.flatMap((row) => (inSuite(SUITES[row.suite]) && row.tags) || []))
    .sort()
    .slice(0, 500);
  const outcomes = Object.entries(OUTCOME_FILTERS).map(([value, [text]]) => [value, text]);
  redraw();
  return [
    h("h2", "Failures by reason"),
    h(
      "div.controls",
      searchBox(redraw),
      filter(
        "Suite",
        "suite",
        SUITES.map((suite) => suite.group),
        { model: null, variant: null, tag: null, detail: null },
      ),
      filter(
        "Model",
        "model",
        SUITES.filter(inSuite).map((suite) => suite.model),
      ),
      filter(
        "Variant",
        "variant",
        SUITES.filter(inSuite).map((suite) => suite.variant),
      ),
      filter("Tag", "tag", tags),
      menu("Outcome", "outcome", [["", "All"], ...outcomes], chosen.outcome),
    ),
    results,
    suiteInDetail(chosen),
  ];
}
