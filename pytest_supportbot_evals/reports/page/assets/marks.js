// The reader's own pass and fail marks, which download as a calibration dataset.

// A key is a digest of the question, answer, evidence and rubric. So a mark holds for the same
// answer in any run, and the order of the keys says nothing about the labels.
const answersByKey = Map.groupBy(
  VERDICTS.filter(({ key }) => key),
  ({ key }) => key,
);
const ANSWERS = [...answersByKey.keys()].sort().map((key) => answersByKey.get(key)[0]);
const MARK_FILTERS = [
  ["", "All"],
  ["unmarked", "Unmarked"],
  ["marked", "Marked"],
];

// Each mark has a storage entry of its own, so that two tabs never overwrite each other's.
const entryOf = (key) => `eval mark ${key}`;
const unsavedMarks = new Map();
const markListeners = new Set();
const marksChanged = () => markListeners.forEach((listener) => listener());

function markOf(key) {
  if (unsavedMarks.has(key)) return unsavedMarks.get(key);
  try {
    return localStorage.getItem(entryOf(key));
  } catch {
    return null;
  }
}

function setMark(key, mark) {
  try {
    if (mark) localStorage.setItem(entryOf(key), mark);
    else localStorage.removeItem(entryOf(key));
    unsavedMarks.delete(key);
  } catch {
    unsavedMarks.set(key, mark);
  }
}

function onMarks(listener) {
  markListeners.add(listener);
  listener();
}

addEventListener("storage", marksChanged);
addEventListener("beforeunload", (event) => unsavedMarks.size && event.preventDefault());

function calibrationRow({ key, row, input, output, context, rubric }) {
  const made = {
    id: `${row.id} ${key}`,
    input,
    output,
    context,
    rubric: DATA.rubrics[rubric],
    expected: markOf(key),
  };
  // A judge must not be measured on half an answer, and a draft row is skipped.
  return JSON.stringify(made).includes("… [cut: ") ? { ...made, tags: ["draft", "cut"] } : made;
}

const markedAnswers = () => ANSWERS.filter(({ key }) => markOf(key));

function downloadMarks() {
  const lines = markedAnswers().map((answer) => `${JSON.stringify(calibrationRow(answer))}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  h("a", { href, download: "calibration.jsonl" }).click();
}

/** Takes up the marks of an earlier download, for the answers that have no mark here. */
async function loadMarks(file) {
  let rows;
  try {
    rows = (await file.text())
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => JSON.parse(line));
  } catch {
    return `${file.name} is not a file of downloaded marks.`;
  }
  const marks = rows
    .map((row) => [String(row?.id).split(" ").at(-1), row?.expected])
    .filter(([key, mark]) => answersByKey.has(key) && ["pass", "fail"].includes(mark));
  for (const [key, mark] of marks) setMark(key, markOf(key) ?? mark);
  marksChanged();
  return `${count(marks.length)} of the ${count(rows.length)} marks are for answers of this run.`;
}

function markingCard(answer) {
  const { key, row, input, output, context, rubric } = answer;
  const title = `Answer ${ANSWERS.indexOf(answer) + 1}`;
  const onclick = ({ target }) => {
    setMark(key, target.value);
    marksChanged();
  };
  const buttons = [
    h("button.pass", { value: "pass", onclick }, "✓ Pass"),
    h("button.fail", { value: "fail", onclick }, "✕ Fail"),
  ];
  const clear = h("button", { value: "", onclick }, "Clear");
  const source = h("a", { href: rowLink(row) }, "See the row and the judge's verdict");
  onMarks(() => {
    for (const button of buttons) button.ariaPressed = markOf(key) === button.value;
    source.hidden = clear.disabled = !markOf(key);
  });
  return h(
    "div.card.padded.marking",
    { role: "group", "aria-label": title },
    h(
      "div.columns",
      titled("Question", valueBox(input)),
      titled(title, valueBox(output)),
      context != null && titled("Evidence", evidence(context)),
      titled("Rubric", valueBox(DATA.rubrics[rubric])),
    ),
    h("footer", buttons, clear, source),
  );
}

function markingCards({ suite, marks, q }) {
  const isWanted = ({ key, input, output, context }) =>
    answersByKey.get(key).some((each) => isChosen(SUITES[each.row.suite], { suite })) &&
    (!marks || (marks === "marked") === Boolean(markOf(key))) &&
    (!q || contains(searchable(input, output, context), q));
  const found = ANSWERS.filter(isWanted);
  return found.length ? paged(found, markingCard, 10) : empty("No answer matches.");
}

function marking({ marks }) {
  const status = h("p.hint", { role: "status" });
  const download = h("button", { onclick: downloadMarks });
  const onchange = async ({ target }) => show(status, await loadMarks(target.files[0]));
  const picker = h("input", { type: "file", hidden: true, onchange });
  onMarks(() => {
    download.textContent = `Download marks (${count(markedAnswers().length)})`;
    download.disabled = !markedAnswers().length;
    if (unsavedMarks.size)
      show(status, "This browser cannot store marks. Download them to keep them.");
  });
  const controls = [
    suiteMenu([...answersByKey.values()].flat().map(({ row }) => row)),
    menu("Marks", "marks", MARK_FILTERS, marks),
    download,
    h("button", { onclick: () => picker.click() }, "Load marks"),
    picker,
  ];
  const [bar, cards] = searched("Question, answer or evidence", markingCards, controls);
  return [
    h("h2", { id: "marking" }, "Mark answers yourself"),
    hint(
      "Your marks download as a calibration dataset. ",
      "The answers are shuffled, and each one's verdict stays hidden until you have marked it.",
    ),
    bar,
    status,
    cards,
  ];
}
