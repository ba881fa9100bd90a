// The Compare view: B against A on the same rows, and cost against quality.

const LIST_TITLES = {
  broken: "Broken",
  fixed: "Fixed",
  added: "Added",
  removed: "Removed",
  edited: "Edited in the dataset",
  errored: "With an error",
  skipped: "Skipped",
};

function comparisonCard({ sentence, caveats, figures: named }) {
  return h("div.card.padded", h("p.sentence", sentence), hint(caveats.join(" ")), figures(named));
}

/** `a` is absent when A is another run, whose rows are not on this page. */
function differingRows({ a, b, lists }) {
  const telling = (repeats) => repeats.find((row) => row.outcome !== "pass") ?? repeats[0];
  const result = (row) =>
    row &&
    `${row.outcome === "pass" ? "✓" : "✕"} ${brief(row.output ?? row.reason ?? row.outcome)}`;
  const labels = a == null ? ["Input", "Expected", "Now"] : ["Input", "A", "B"];
  const line = (id) => {
    const [before, after] = [a, b].map((suite) => telling(repeatsOf(suite, id)));
    const row = after ?? before;
    if (!row) return h("div.line", id);
    const values = [row.input, a == null ? row.expected : result(before), result(after)];
    return rowLine(
      row,
      Object.fromEntries(labels.map((label, i) => [label, values[i]])),
      row.reason ?? before?.reason ?? "",
    );
  };
  return Object.entries(lists).map(([kind, { count: total, ids }]) => [
    h("h3", `${LIST_TITLES[kind]} (${count(total)})`),
    h("div.card.lines", lineHead(labels), paged(ids, line, 8, 50)),
    total > ids.length &&
      hint(
        `Cut to the first ${count(ids.length)}. supportbot-evals compare --json lists them all.`,
      ),
  ]);
}

function scatterPlot({ ticks, points, front }) {
  const [width, height, left, right, top, bottom] = [520, 330, 58, 486, 22, 280];
  const x = (share) => left + share * (right - left);
  const y = (rate) => bottom - rate * (bottom - top);
  const level = (rate) => [
    svg("line", { class: "grid", x1: left, x2: right, y1: y(rate), y2: y(rate) }),
    svg("text", { x: left - 24, y: y(rate) + 4 }, `${rate * 100}%`),
  ];
  const dot = (point, index) => {
    if (point.x == null || !point.rate.meter) return null;
    const [cx, [cy, y1, y2]] = [x(point.x), point.rate.meter.map(y)];
    return svg(
      "g",
      { class: front.includes(point.suite) ? "front" : null },
      svg("title", {}, `${SUITES[point.suite].setup}: ${point.rate.text} at ${point.cost}`),
      svg("line", { class: "whisker", x1: cx, x2: cx, y1, y2 }),
      svg("circle", { cx, cy, r: 10 }),
      svg("text", { x: cx, y: cy + 4 }, String(index + 1)),
    );
  };
  const corners = front.map((suite) => points.find((point) => point.suite === suite));
  return svg(
    "svg",
    {
      class: "scatter",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "Pass rate against cost. The table beside it has the same figures.",
    },
    [0, 0.25, 0.5, 0.75, 1].map(level),
    ticks.map((text, index) =>
      svg("text", { x: x(index / (ticks.length - 1)), y: bottom + 22 }, text),
    ),
    svg("text", { x: x(0.5), y: height - 8 }, "Cost of 1,000 cases"),
    svg("polyline", {
      points: corners.map((point) => `${x(point.x)},${y(point.rate.meter[0])}`).join(" "),
    }),
    points.map(dot),
  );
}

function costAgainstQuality(scatter) {
  const { points, front, source } = scatter;
  const line = ({ suite, rate, cost }, index) => [
    [
      h("b", `${index + 1}. `),
      SUITES[suite].setup,
      " ",
      front.includes(suite) && pill("pass", "on the front"),
    ],
    rate,
    cost,
  ];
  const unknown = empty(
    "No cost is known for these models. Give their prices with eval_prices to see them here.",
  );
  return [
    h("h2", "Cost against quality"),
    hint(
      "Filled dots are the Pareto front: nothing else is both as cheap and as good. That is no test of significance.",
      source && ` Costs: ${source}.`,
    ),
    h(
      "div.frontier",
      front.length ? h("div.card", scatterPlot(scatter)) : unknown,
      table({
        head: ["Model, variant", "Pass rate", "Cost of 1,000 cases"],
        rows: points.map(line),
      }),
    ),
  ];
}

function againstBase({ comparisons, loosened }) {
  return [
    h("h2", "Against the base branch"),
    loosened.length > 0 &&
      h(
        "div.callout.miss",
        h("b", "Loosened in this change"),
        h(
          "ul",
          loosened.map((line) => h("li", line)),
        ),
      ),
    comparisons.map((each) => [
      h("h3", SUITES[each.b].label),
      comparisonCard(each),
      differingRows(each),
    ]),
  ];
}

function withinRun(chosen) {
  const { group, pairs, scatter } =
    DATA.compare.find((each) => each.group === chosen.suite) ?? DATA.compare[0];
  const name = (suite) => SUITES[suite].setup;
  const first = pairs.find((pair) => name(pair.a) === chosen.a) ?? pairs[0];
  const rivals = pairs.filter((pair) => pair.a === first.a);
  const pair = rivals.find((each) => name(each.b) === chosen.b) ?? first;
  const options = (suites) => unique(suites.map(name)).map((setup) => [setup]);
  return [
    h("h2", "Compare"),
    h(
      "div.controls",
      menu(
        "Suite",
        "suite",
        DATA.compare.map((each) => [each.group]),
        group,
        { a: null, b: null },
      ),
      menu("A", "a", options(pairs.map((each) => each.a)), name(pair.a), { b: name(pair.b) }),
      menu("B", "b", options(rivals.map((each) => each.b)), name(pair.b)),
    ),
    comparisonCard(pair),
    costAgainstQuality(scatter),
    h("h2", "The rows that differ"),
    Object.keys(pair.lists).length
      ? differingRows(pair)
      : empty("Every row has the same outcome in A and in B."),
  ];
}

function compareView(chosen) {
  if (DATA.compare.length || DATA.base)
    return [DATA.base && againstBase(DATA.base), DATA.compare.length > 0 && withinRun(chosen)];
  return empty(
    "There is nothing to compare. Give a second --eval-model, or parametrize a suite's prompt.",
  );
}
