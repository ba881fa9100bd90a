// The Evals view: rows grouped by why they failed, and each suite in detail.

const hasRepeat = (row, outcome) =>
  repeatsOf(row.suite, row.id).some((other) => other.outcome === outcome);

const OUTCOME_FILTERS = {
  failing: ["Failing the run", (row) => row.failing],
  broken: ["Failing or newly broken", (row) => row.failing || row.broken],
  failed: ["Missed or errors", isFailure],
  miss: ["Missed", (row) => row.outcome === "miss"],
  error: ["Errors", (row) => row.outcome === "error"],
  pass: ["Passed", (row) => row.outcome === "pass"],
  flaky: ["Flaky", (row) => hasRepeat(row, "pass") && hasRepeat(row, "miss")],
  skipped: ["Skipped", (row) => row.outcome === "skipped"],
};

function isChosen({ group, label, model, variant }, chosen) {
  const own = { suite: group, result: label, model, variant };
  return Object.entries(own).every(([name, value]) => !chosen[name] || chosen[name] === value);
}

function suiteMenu(rows, alsoSets) {
  const groups = unique(rows.map((row) => SUITES[row.suite].group));
  return filterMenu("Suite", "suite", groups.length > 1 ? groups : [], alsoSets);
}

function filteredRows(chosen) {
  const { outcome, tag, reason, check, q } = chosen;
  const suites = SUITES.map((suite) => isChosen(suite, chosen));
  const hasOutcome = OUTCOME_FILTERS[outcome]?.[1] ?? (() => true);
  return ROWS.filter(
    (row) =>
      suites[row.suite] &&
      hasOutcome(row) &&
      (!tag || row.tags?.includes(tag)) &&
      (!reason || causesOf(row).includes(reason)) &&
      (!check || row.checks?.[check] === false || row.outcome === "error") &&
      matches(row, q),
  );
}

/** A row is under each of its reasons. Those that fail the run come first, then the largest. */
function groupedByReason(rows, onlyReason) {
  const entries = rows.flatMap((row) =>
    (onlyReason ? [onlyReason] : causesOf(row)).map((reason) => ({ row, reason })),
  );
  const groups = Map.groupBy(entries, ({ row, reason }) => `${row.outcome} ${reason}`).values();
  const summed = [...groups].map((group) => ({
    title: group[0].reason,
    rows: group.map(({ row }) => row),
    failing: group.filter(({ row }) => row.failing).length,
  }));
  return summed.sort((a, b) => !!b.failing - !!a.failing || b.rows.length - a.rows.length);
}

function reasonGroup({ title, rows, failing }, largest, open) {
  const { outcome } = rows[0];
  const flag = outcome === "error" ? "! error" : failing && `✕ ${count(failing)} failing`;
  const suites = unique(rows.map((row) => SUITES[row.suite].group)).slice(0, 8);
  const summary = h(
    `summary.${failing ? "failing" : outcome}`,
    h("b", count(rows.length)),
    h(
      "span",
      spaced(words("bdi.why", title), flag && pill("failing", flag), h("small", suites.join(", "))),
    ),
    largest > 0 && bar(rows.length / largest),
  );
  const body = () => {
    const urgentFirst = rows.toSorted((a, b) => !!b.failing - !!a.failing);
    return resultLines(urgentFirst, rows.length > 8 ? 5 : 8, title);
  };
  return lazyDetails("details.fold.reason", summary, body, open);
}

function rowsByReason(chosen) {
  const rows = filteredRows(chosen);
  const narrowings = unique([chosen.result, chosen.reason]).map((text) => pill("tag", text));
  const clear = rows.length < ROWS.length && h("a", { href: "#view=evals" }, "Clear the filters");
  const showing = `Showing ${count(rows.length)} of ${count(ROWS.length)}.`;
  const status = h("p.hint", { role: "status" }, spaced(showing, narrowings, clear));
  if (!rows.length) return [status, empty("No row matches.")];

  const few = rows.length <= 20;
  const failures = groupedByReason(rows.filter(isFailure), chosen.reason);
  const largest = failures.reduce((most, group) => Math.max(most, group.rows.length), 0);
  const failure = (group, index) => reasonGroup(group, largest, few || index === 0);
  const others = Object.entries({ pass: "Passed", skipped: "Skipped" })
    .map(([outcome, title]) => ({ title, rows: rows.filter((row) => row.outcome === outcome) }))
    .filter((group) => group.rows.length)
    .map((group) => reasonGroup(group, 0, few || !failures.length));
  return [status, h("div.card.list", paged(failures, failure, 12, 50), others)];
}

/** A suite's panel, with the rows that it points to. */
function suitePanel(panel, subtitle) {
  const telling = (repeats) => repeats.find(isFailure) ?? repeats.slice(0, 1);
  const rows = panel.ids.flatMap((id) => telling(repeatsOf(panel.suite, id)));
  const listed = rows.length > 0 && h("div.card.list", resultLines(rows, 6));
  return fill(scorerPanel(panel, subtitle), {}, [listed]);
}

function suiteInDetail({ detail, suite }) {
  const { breakdowns } = DATA;
  const fullest = breakdowns.find((each) => each.panels.length) ?? breakdowns[0];
  const breakdown = breakdowns.find((each) => each.group === (detail ?? suite)) ?? fullest;
  if (!breakdown) return null;
  const { group, tables, panels } = breakdown;
  const groups = breakdowns.map((each) => [each.group]);
  const alikeTogether = [...Map.groupBy(panels, (panel) => panel.title).values()].flat();
  const draw = (panel) => suitePanel(panel, SUITES[panel.suite].setup);
  return [
    h("h2", `In detail: ${group}`),
    groups.length > 1 && h("div.controls", menu("Details of", "detail", groups, group)),
    tables.map((each) => [h("h3", each.title), table(each)]),
    h("div.panels", paged(alikeTogether, draw, 12)),
    !tables.length && !panels.length && empty("This suite has no tags, metrics or labels."),
  ];
}

function commonestFirst(values) {
  const groups = [...Map.groupBy(values, (value) => value).values()];
  groups.sort((a, b) => b.length - a.length || a[0].localeCompare(b[0]));
  return groups.map(([value]) => value);
}

function evalsView(chosen) {
  const inSuite = (suite) => isChosen(suite, { suite: chosen.suite });
  const rows = ROWS.filter((row) => inSuite(SUITES[row.suite]));
  const setups = (part) => SUITES.filter(inSuite).map((suite) => suite[part]);
  const outcomes = Object.entries(OUTCOME_FILTERS).map(([value, [text]]) => [value, text]);
  const narrower = ["result", "model", "variant", "tag", "check", "reason", "detail"];
  const menus = [
    suiteMenu(ROWS, Object.fromEntries(narrower.map((name) => [name, null]))),
    filterMenu("Model", "model", setups("model"), { result: null }),
    filterMenu("Variant", "variant", setups("variant"), { result: null }),
    filterMenu("Tag", "tag", commonestFirst(rows.flatMap((row) => row.tags ?? []))),
    filterMenu(
      "Failed check",
      "check",
      rows.flatMap((row) => Object.keys(row.checks ?? {})),
    ),
    menu("Outcome", "outcome", [["", "All"], ...outcomes], chosen.outcome),
  ];
  return [
    h("h2", "Failures by reason"),
    searched("Id, text, reason or error", rowsByReason, menus),
    suiteInDetail(chosen),
  ];
}
