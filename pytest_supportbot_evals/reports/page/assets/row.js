// One row: as a line in a list, and opened in full.

const rowName = (row) =>
  repeatsOf(row.suite, row.id).length > 1 ? `${row.id} #${row.repeat ?? 0}` : row.id;

function outcomePill({ outcome, failing, broken }) {
  if (outcome !== "miss")
    return pill(outcome, { pass: "✓ pass", error: "! error", skipped: "– skipped" }[outcome]);
  if (broken) return pill("broken", "✕ newly broken");
  return failing ? pill("failing", "✕ miss") : pill("miss", "✕ miss, tolerated");
}

const lineHead = (labels) =>
  h(
    "div.line.head",
    { "aria-hidden": "true" },
    ["Row", ...labels].map((label) => h("span", label)),
  );

/** `cells` maps three labels to values. */
function rowLine(row, cells, note = SUITES[row.suite].label) {
  const name = h(
    "span",
    h("b", rowName(row)),
    " ",
    (row.failing || row.broken) && outcomePill(row),
    h("small", note),
  );
  const cell = ([label, value]) =>
    h("span.clamp", { "data-label": label }, brief(value).slice(0, 400));
  return h("a.line", { href: rowLink(row) }, name, Object.entries(cells).map(cell));
}

function conversation({ conversation: messages, turn }) {
  return messages.map((message, index) => {
    if (typeof message === "string") return hint(message);
    const number = Math.floor(index / 2) + 1;
    const side = message.role === "assistant" ? "assistant" : "user";
    const missed = side === "assistant" && number === turn;
    const caption = h(
      "small",
      `Turn ${number}, ${message.role} `,
      missed && pill("fail", "✕ first miss"),
    );
    return h(`div.bubble.${side}${missed ? ".missed" : ""}`, caption, valueBox(message.content));
  });
}

function alignedCalls(steps) {
  const call = (made) =>
    made
      ? h("code", h("b", made.name), " ", made.arguments != null && JSON.stringify(made.arguments))
      : "–";
  const rows = steps.map((step, index) =>
    typeof step === "string"
      ? ["", step]
      : [String(index + 1), call(step.expected), call(step.actual), pill(step.status)],
  );
  return rows.length
    ? table({ head: ["Step", "Expected", "Actual", "Result"], rows })
    : hint("None expected, and none made.");
}

function votes(judgement) {
  return judgement.votes.map(([model, verdict, reason]) =>
    h(
      "div.vote",
      pill(verdict ?? "skipped", verdict ?? "abstained"),
      " ",
      h("b", model),
      h("p", reason),
    ),
  );
}

function judgeInputs({ rubric, context }) {
  return lazyDetails("details", h("summary", h("small", "The rubric and the evidence")), () => [
    titled("Rubric", valueBox(DATA.rubrics[rubric])),
    context != null && titled("Evidence", valueBox(context)),
  ]);
}

function evidence({ alignment, judgement, label, forecast }, row) {
  const chance = ([option, share, text]) => [
    [option, " ", option === forecast.truth && pill("pass", "right answer")],
    text,
    bar(share),
  ];
  return [
    alignment && [h("h3", "Tool calls"), alignedCalls(alignment)],
    judgement && [
      h(
        "h3",
        "The judge says ",
        pill(judgement.verdict),
        label && [" and the label says ", pill(label)],
      ),
      asText(judgement.output) !== asText(row.output) &&
        titled("Judged answer", valueBox(judgement.output)),
      votes(judgement),
      judgeInputs(judgement),
    ],
    forecast && [
      h("h3", `Probabilities: ${forecast.name}`),
      table({ head: ["Answer", "Probability", ""], rows: forecast.options.map(chance) }),
    ],
  ];
}

function sideBySide(title, rows, name) {
  const card = (other) => {
    const said = [other.output ?? other.reason].flat().map(brief).join("\n");
    return h(
      "div",
      h("h4", h("a", { href: rowLink(other) }, name(other)), " ", outcomePill(other)),
      valueBox(said),
    );
  };
  return rows.length > 1 && [h("h3", title), h("div.columns", paged(rows, card, 12))];
}

function rerunCommand(row) {
  const command = h("pre.value", `pytest ${row.node} ${DATA.rerunOptions}`.trim());
  const copy = ({ target }) => {
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(
      () => (target.textContent = "Copied"),
      () => (target.textContent = "Selected"),
    );
  };
  return h("div.command", command, h("button", { onclick: copy }, "Copy"));
}

function rowInFull(row) {
  const suite = SUITES[row.suite];
  const source = suite.dataset && (row.line ? `${suite.dataset}, line ${row.line}` : suite.dataset);
  const rivals = SUITES.flatMap((other, place) =>
    other.group === suite.group ? repeatsOf(place, row.id).slice(0, 1) : [],
  );
  const traceLink = address({ view: "trace", trace: row.id, in: suite.label, try: row.repeat }, {});
  const title = h(
    "div",
    h("h2", { id: "row-title" }, rowName(row), " ", outcomePill(row)),
    h("small", [suite.label, source].filter(Boolean).join(" · ")),
  );
  const aligned = Array.isArray(row.output) && row.scores?.some((score) => score.alignment);
  const tone = row.failing ? "failing" : row.outcome;
  return [
    h(
      "header",
      title,
      h("button", { onclick: ({ target }) => target.closest("dialog").close() }, "Close"),
    ),
    h(
      "article",
      row.reason &&
        h(
          `div.callout.${tone}`,
          (row.reasons ?? [row.reason]).map((reason) => h("div", h("b", reason))),
          row.detail && h("pre", row.detail),
        ),
      row.trimmed &&
        hint("Some details are cut to keep this page small. The run record has them all."),
      h(
        "div",
        row.tags?.map((tag) => [pill("tag", tag), " "]),
      ),
      figures({
        Latency: row.latency,
        Cost: row.cost,
        "Judge's cost": row.judgeCost,
        ...row.metrics,
      }),
      h("h3", "Input"),
      valueBox(row.input),
      !aligned && [h("h3", "Result"), expectedAndActual(row)],
      row.conversation && [h("h3", "Conversation"), conversation(row)],
      row.scores?.map((score) => evidence(score, row)),
      aligned &&
        lazyDetails("details", h("summary", h("small", "Expected and actual, in full")), () =>
          expectedAndActual(row),
        ),
      sideBySide("Repeats", repeatsOf(row.suite, row.id), (other) => `Repeat ${other.repeat ?? 0}`),
      sideBySide("On each model and variant", rivals, (other) => SUITES[other.suite].setup),
      row.spans && [h("h3", h("a", { href: traceLink }, "Trace")), waterfall(row.spans)],
      h("h3", "Run this row again"),
      rerunCommand(row),
    ),
  ];
}
