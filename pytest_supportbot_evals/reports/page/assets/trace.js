// The Trace view: where a row's time and money went.

function waterfall(spans) {
  const origin = Math.min(...spans.map(([, , , start]) => start));
  const length = Math.max(...spans.map(([, , , start, seconds]) => start + seconds)) - origin || 1;
  const under = (parent, depth) =>
    spans.flatMap((span, index) =>
      span[2] === parent ? [draw(span, depth), ...under(index, depth + 1)] : [],
    );

  function draw([name, kind, , start, seconds, latency, tokens, cost, error, attributes], depth) {
    const cells = [
      h(
        "span.name",
        { style: `--depth:${depth}` },
        name,
        " ",
        !name.startsWith(kind) && h("small", kind),
        " ",
        error && pill("error"),
      ),
      h(`span.track.${kind}`, {
        style: `--start:${(start - origin) / length};--share:${seconds / length}`,
      }),
      [latency, tokens, cost].map((figure) => h("span", figure)),
    ];
    if (!error && !attributes) return h("div.span", cells);
    return lazyDetails("details", h("summary.span", cells), () =>
      [error, attributes].map((each) => each && valueBox(each)),
    );
  }

  const head = ["Span", "Timeline", "Latency", "Tokens", "Cost"].map((name) => h("span", name));
  return h("div.waterfall", h("div.span.head", head), under(null, 0));
}

function traceView({ suite, trace, in: label, try: repeat }) {
  const traced = ROWS.filter((row) => row.spans);
  if (!traced.length)
    return empty(
      "No row of this run has a trace. Model calls and OpenTelemetry spans appear here.",
    );
  const results = h("div");

  function redraw() {
    const wanted = state();
    const found = traced
      .filter((row) => isWanted(row, wanted))
      .sort((a, b) => b.spans.length - a.spans.length); // the fullest trace first
    const linked = findRow(label, trace, repeat);
    const chosen = linked?.spans ? linked : found[0];
    if (!chosen) return show(results, empty("No row matches."));
    const choice = (row) => {
      const href = address({ trace: row.id, in: SUITES[row.suite].label, try: row.repeat });
      const note = h("small", [SUITES[row.suite].label, row.latency].filter(Boolean).join(" · "));
      return h("a", { href, "aria-current": row === chosen && "true" }, rowName(row), note);
    };
    const title = h(
      "h3",
      h("a", { href: rowLink(chosen) }, rowName(chosen)),
      " ",
      outcomePill(chosen),
      " ",
      h("small", SUITES[chosen.suite].label),
    );
    const detail = h(
      "div.card.padded",
      title,
      hint(brief(chosen.input).slice(0, 300)),
      waterfall(chosen.spans),
    );
    show(results, h("div.tracing", h("div.card.choices", paged(found, choice, 50)), detail));
  }

  redraw();
  return [
    h("h2", "Trace"),
    hint(
      "A span's tokens and cost include those inside it. A replay shows the recorded durations.",
    ),
    h("div.controls", searchBox(redraw), suiteMenu(traced, suite, { trace: null })),
    results,
  ];
}
