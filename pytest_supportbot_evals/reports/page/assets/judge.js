// The Judge view: calibration, the rows in dispute, and the reader's own marks.

const JUDGED = ROWS.flatMap((row) =>
  (row.scores ?? [])
    .filter((score) => score.judgement)
    .map((score, index) => ({
      row,
      ...score,
      id: `${SUITES[row.suite].label} ${rowName(row)}${index ? ` (${index + 1})` : ""}`,
    })),
);

// Marks outlive a reload where the browser allows storage, and last until then where it does not.
const MARKS_KEY = `eval marks ${DATA.run}`;
const marks = new Map();
try {
  JSON.parse(localStorage.getItem(MARKS_KEY) ?? "[]").forEach(([id, mark]) => marks.set(id, mark));
} catch {}

function setMark(id, mark) {
  if (marks.get(id) === mark) marks.delete(id);
  else marks.set(id, mark);
  try {
    localStorage.setItem(MARKS_KEY, JSON.stringify([...marks]));
  } catch {}
}

function calibrationRow({ id, row, judgement }) {
  const { input, output, context, rubric } = judgement;
  const made = {
    id,
    input: input ?? row.input,
    output,
    context,
    rubric: DATA.rubrics[rubric],
    expected: marks.get(id),
  };
  // A judge must not be measured on half an answer, and a draft row is skipped.
  return JSON.stringify(made).includes("… [cut: ") ? { ...made, tags: ["draft", "cut"] } : made;
}

function downloadMarks() {
  const lines = JUDGED.filter(({ id }) => marks.has(id)).map(
    (each) => `${JSON.stringify(calibrationRow(each))}\n`,
  );
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  h("a", { href, download: "calibration.jsonl" }).click();
}

function markingCard({ id, row, judgement }, onMark) {
  const press = () =>
    buttons.forEach((button) =>
      button.setAttribute("aria-pressed", marks.get(id) === button.value),
    );
  const onclick = ({ target }) => {
    setMark(id, target.value);
    press();
    onMark();
  };
  const buttons = [
    h("button.pass", { value: "pass", onclick }, "✓ Pass"),
    h("button.fail", { value: "fail", onclick }, "✕ Fail"),
  ];
  press();
  return h(
    "div.card.padded.marking",
    { role: "group", "aria-label": id },
    h(
      "header",
      h(
        "span",
        h("a", { href: rowLink(row) }, h("b", rowName(row))),
        " ",
        h("small", SUITES[row.suite].label),
      ),
      buttons,
    ),
    h(
      "div.columns",
      titled("Input", valueBox(judgement.input ?? row.input)),
      titled("Answer", valueBox(judgement.output)),
    ),
    judgeInputs(judgement),
    lazyDetails("details", h("summary", h("small", "What the judge said")), () => votes(judgement)),
  );
}

function marking({ suite }) {
  const download = h("button", { onclick: downloadMarks });
  const onMark = () => {
    download.textContent = `Download marks (${marks.size})`;
    download.disabled = !marks.size;
  };
  const cards = h("div");
  const redraw = () => {
    const wanted = state();
    const found = JUDGED.filter(({ row }) => isWanted(row, wanted));
    show(
      cards,
      found.length
        ? paged(found, (each) => markingCard(each, onMark), 10)
        : empty("No row matches."),
    );
  };
  const rows = JUDGED.map(({ row }) => row);
  onMark();
  redraw();
  return [
    h("h2", "Mark answers yourself"),
    hint(
      "Your marks download as a calibration dataset. The judge's verdict is folded away, so that it does not sway you.",
    ),
    h("div.controls", searchBox(redraw), suiteMenu(rows, suite), download),
    cards,
  ];
}

function disputedLine(suite, id) {
  const repeats = repeatsOf(suite, id);
  const row = repeats.find((each) => each.outcome === "miss") ?? repeats[0];
  const { judgement, label } = row.scores?.find((score) => score.label) ?? {};
  const why = judgement?.votes.find(([, verdict]) => verdict === judgement.verdict)?.[2];
  const cells = {
    Answer: judgement?.output ?? row.input,
    "The label": label,
    "The judge": judgement ? `${judgement.verdict}: ${why}` : row.reason,
  };
  return rowLine(row, cells, row.tags?.join(", ") ?? "");
}

function calibration({ suite, labels, table: agreement, notes, disputed }) {
  return [
    h("h2", `Can the judge be trusted? `, h("small", SUITES[suite].label)),
    hint(labels, " Kappa is 1 for full agreement, and 0 for what chance would give."),
    table(agreement),
    h(
      "ul",
      notes.map((note) => h("li", note)),
    ),
    disputed.length > 0 && [
      h("h3", `In dispute (${count(disputed.length)})`),
      h(
        "div.card.lines.disputes",
        lineHead(["Answer", "The label", "The judge"]),
        paged(disputed, (id) => disputedLine(suite, id), 6, 50),
      ),
    ],
  ];
}

function judgeView(chosen) {
  const { calibrations, judged } = DATA.judge;
  if (!calibrations.length && !judged.rows.length && !JUDGED.length)
    return empty("No suite of this run used a judge.");
  return [
    calibrations.map(calibration),
    judged.rows.length > 0 && [
      h("h2", "Judged suites"),
      hint("A calibration of the same judge and rubric lets its mistakes be allowed for."),
      table(judged),
    ],
    JUDGED.length > 0 && marking(chosen),
  ];
}
