// The Compare view: B against A on the same rows, and cost against quality.

const PLOT = { width: 520, height: 330, left: 58, right: 470, top: 22, bottom: 280, apart: 16 };

/** As in "1, 3–5". */
function numberRanges(numbers) {
  const starts = numbers.filter((number) => !numbers.includes(number - 1));
  const ends = numbers.filter((number) => !numbers.includes(number + 1));
  return starts.map((start, i) => (start === ends[i] ? start : `${start}–${ends[i]}`)).join(", ");
}

/** Dots that would hide each other share one label. */
function dotLabels(dots) {
  const isNear = (a, b) => Math.hypot(a.cx - b.cx, a.cy - b.cy) < PLOT.apart;
  const clusters = Map.groupBy(dots, (dot) => dots.find((other) => isNear(dot, other)));
  return [...clusters.values()].map((cluster) => {
    const x = Math.max(...cluster.map(({ cx }) => cx)) + 10;
    const text = numberRanges(cluster.map(({ number }) => number));
    return svg("text", { class: "label", x, y: cluster[0].cy + 4 }, text);
  });
}

function scatterPlot({ ticks, points, front }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const x = (share) => left + share * (right - left);
  const y = (rate) => bottom - rate * (bottom - top);
  const level = (rate) => [
    svg("line", { class: "grid", x1: left, x2: right, y1: y(rate), y2: y(rate) }),
    svg("text", { x: left - 24, y: y(rate) + 4 }, `${rate * 100}%`),
  ];
  const tick = (text, i) => svg("text", { x: x(i / (ticks.length - 1)), y: bottom + 22 }, text);
  const dots = points.flatMap((point, index) => {
    if (point.x == null || !point.rate.meter) return [];
    const [cy, y1, y2] = point.rate.meter.map(y);
    return { ...point, number: index + 1, cx: x(point.x), cy, y1, y2 };
  });
  const dot = ({ suite, rate, cost, cx, cy, y1, y2 }) =>
    svg(
      "g",
      { class: front.includes(suite) ? "front" : null },
      svg("title", {}, `${SUITES[suite].setup}: ${rate.text} at ${cost}`),
      svg("line", { class: "whisker", x1: cx, x2: cx, y1, y2 }),
      svg("circle", { cx, cy, r: 6 }),
    );
  const corners = front.flatMap((suite) => dots.filter((each) => each.suite === suite));
  const label = "Pass rate against cost. The table beside it has the same figures.";
  return svg(
    "svg",
    { class: "scatter", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    [0, 0.25, 0.5, 0.75, 1].map(level),
    ticks.map(tick),
    svg("text", { x: x(0.5), y: height - 8 }, "Cost of 1,000 answers"),
    svg("polyline", { points: corners.map(({ cx, cy }) => `${cx},${cy}`).join(" ") }),
    dots.map(dot),
    dotLabels(dots),
  );
}

function costAgainstQuality(scatter) {
  const { points, front, source } = scatter;
  const line = ({ suite, rate, cost, errors }, index) => {
    const flags = [
      front.includes(suite) && pill("pass", "on the front"),
      errors && pill("error", errors),
    ];
    return [spaced(h("b", `${index + 1}.`), SUITES[suite].setup, flags), rate, cost];
  };
  const head = ["Model, variant", "Pass rate", "Cost of 1,000 answers"];
  const plot = front.length
    ? h("div.card", scatterPlot(scatter))
    : empty("No cost is known for these models. Add their prices to eval_prices to plot them.");
  return [
    h("h2", "Cost against quality"),
    hint(
      "Filled dots are the Pareto front: nothing else is both as cheap and as good. ",
      "Being on the front does not mean that a difference is statistically significant.",
      source && ` Costs: ${source}.`,
    ),
    h("div.frontier", plot, table({ head, rows: points.map(line) })),
  ];
}

function compareView(chosen) {
  if (!DATA.compare.length && DATA.changes) return changesView();
  if (!DATA.compare.length) {
    return empty(
      "There is nothing to compare. Add a second --eval-model, parametrize a suite's prompt, ",
      "or name an earlier run with --eval-base.",
    );
  }
  const { group, pairs, scatter } =
    DATA.compare.find((each) => each.group === chosen.suite) ?? DATA.compare[0];
  const name = (suite) => SUITES[suite].setup;
  const first = pairs.find((pair) => name(pair.a) === chosen.a) ?? pairs[0];
  const rivals = pairs.filter((pair) => pair.a === first.a);
  const pair = rivals.find((each) => name(each.b) === chosen.b) ?? first;
  const options = (among, side) =>
    unique(among.map((each) => name(each[side]))).map((text) => [text]);
  const groups = DATA.compare.map((each) => [each.group]);
  return [
    h("h2", "Compare"),
    h(
      "div.controls",
      menu("Suite", "suite", groups, group, { a: null, b: null }),
      menu("A", "a", options(pairs, "a"), name(pair.a), { b: name(pair.b) }),
      menu("B", "b", options(rivals, "b"), name(pair.b)),
    ),
    h(
      "div.card.padded",
      h("p.sentence", pair.sentence),
      hint(pair.caveats),
      checkLines(pair.checks),
      figures(pair.figures),
    ),
    costAgainstQuality(scatter),
    pair.prompts.length > 0 && [h("h2", "How the prompts differ"), promptChanges(pair.prompts)],
    h("h2", "The rows that differ"),
    changedRows([pair]),
  ];
}
