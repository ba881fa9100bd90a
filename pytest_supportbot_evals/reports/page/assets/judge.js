// The Judge view: how far the judge can be trusted, and the rows on which it is in dispute.

const VERDICTS = ROWS.flatMap((row) => (row.verdicts ?? []).map((each) => ({ row, ...each })));
const LABELLED = Map.groupBy(
  VERDICTS.filter(({ label }) => label),
  ({ row }) => row.suite,
);

function disputeLine({ row, label, verdict, output, votes = [] }) {
  const against = votes.filter(([, said]) => said !== label);
  const vote = ([model, said, reason]) => `${said ?? "abstained"} (${model}): ${reason}`;
  const judge = against.map(vote).join("\n") || (verdict ?? row.detail ?? row.reason);
  const cells = {
    Answer: output ?? row.output ?? row.input,
    "The label": label,
    "The judge": judge,
  };
  return rowLine(row, cells, row.tags?.join(", ") ?? "");
}

function disputes(suite) {
  const labelled = LABELLED.get(suite);
  const isOutvoted = ({ label, verdict, votes }) =>
    verdict === label && votes?.some(([, said]) => said && said !== label);
  const undecided = ROWS.filter((row) => row.suite === suite && row.outcome === "error");
  const lists = {
    "In dispute": labelled.filter(({ label, verdict }) => verdict !== label),
    "A juror disputes the label, and was outvoted": labelled.filter(isOutvoted),
    "No verdict": undecided.map((row) => ({ row, label: row.expected })),
  };
  const head = () => lineHead(["Answer", "The label", "The judge"]);
  return Object.entries(lists).map(
    ([title, found]) =>
      found.length > 0 && [
        h("h3", `${title} (${count(found.length)})`),
        h("div.card.list.disputes", head(), paged(found, disputeLine, 4, 50)),
      ],
  );
}

function judgeView(chosen) {
  if (!DATA.judgePanels.length && !ANSWERS.length)
    return empty("No suite of this run used a judge.");
  const aboutSuite = ([suite, panels]) => [
    h("h2", SUITES[suite].label),
    LABELLED.has(suite)
      ? [panels.map((panel) => scorerPanel(panel)), disputes(suite)]
      : panels.map((panel) => suitePanel(panel)),
  ];
  const bySuite = [...Map.groupBy(DATA.judgePanels, (panel) => panel.suite)];
  bySuite.sort(([a], [b]) => LABELLED.has(b) - LABELLED.has(a));
  const href = address({ view: "judge", at: "marking" }, {});
  const toMarking = h("a", { href }, "Skip the verdicts, and mark answers yourself");
  return [
    ANSWERS.length > 0 && bySuite.length > 0 && h("p.hint.aside", toMarking),
    bySuite.map(aboutSuite),
    ANSWERS.length > 0 && marking(chosen),
  ];
}
