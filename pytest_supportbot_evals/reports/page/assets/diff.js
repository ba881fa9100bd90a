// Marking where two values differ. It helps the eye only: the scorers decide what passes.

const MOST_DIFF_CELLS = 1_000_000;

/** Both texts as lists of nodes, with the words that the other lacks in del and ins elements. */
function wordDiff(before, after) {
  const words = (text) =>
    text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}_]+|\s+|./gsu) ?? [];
  const [a, b] = [words(before), words(after)];
  if (a.length * b.length > MOST_DIFF_CELLS) return [before, after];
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] =
        a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const [left, right] = [[], []];
  const mark = (nodes, tag, word) =>
    nodes.at(-1)?.localName === tag ? nodes.at(-1).append(word) : nodes.push(h(tag, word));
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      left.push(a[i++]);
      right.push(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1]))
      mark(left, "del", a[i++]);
    else mark(right, "ins", b[j++]);
  }
  return [left, right];
}

function fieldTable(expected, actual, marked) {
  const rows = unique([...Object.keys(expected), ...Object.keys(actual)]).map((field) => {
    const [wanted, got] = [expected, actual].map((side) =>
      Object.hasOwn(side, field) ? asText(side[field]) : "",
    );
    const differs = marked && Object.hasOwn(expected, field) && wanted.trim() !== got.trim();
    const cells = differs ? wordDiff(wanted, got) : [wanted, got];
    return [
      [field, " ", differs && pill("fail", "≠ differs")],
      ...cells.map((cell) => h("pre", cell)),
    ];
  });
  return table({ head: ["Field", "Expected", "Actual"], rows });
}

function expectedAndActual({ expected, output, outcome, scores = [] }) {
  // A judge or a trajectory explains its miss better than a diff of words would.
  const marked =
    outcome === "miss" &&
    isMapping(expected) === isMapping(output) &&
    !scores.some((score) => score.judgement || score.alignment);
  if (isMapping(expected) && isMapping(output)) return fieldTable(expected, output, marked);
  const texts = [expected, output].map(asText);
  const [left, right] = marked && expected != null && output != null ? wordDiff(...texts) : texts;
  return h(
    "div.columns",
    expected != null && titled("Expected", valueBox(expected, left)),
    titled(
      "Actual",
      output == null ? hint("Nothing was given to a scorer.") : valueBox(output, right),
    ),
  );
}
