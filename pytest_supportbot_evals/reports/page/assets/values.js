// Showing a value as text, and marking the words in which two texts differ.

const MOST_DIFF_CELLS = 1_000_000;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}_]+|\s+|./gsu;

const isNested = (value) => typeof value === "object" && value !== null && !JSON.isRawJSON?.(value);
const asText = (value) =>
  typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2);

/** A value on one line, without the punctuation of JSON. */
function brief(value) {
  if (value == null) return "";
  if (!isNested(value)) return asText(value);
  if (Array.isArray(value)) return value.map(brief).join(", ") || "(none)";
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${brief(item)}`)
    .join(", ");
}

/** For a list of rows, where a long text or a number's tenth decimal is only in the way. */
const glimpse = (value) =>
  brief(value)
    .slice(0, 400)
    .replace(/(\d\.\d{4})\d{6,}/g, "$1…");

/** A line for each field or item, which is shorter than indented JSON and easier to compare. */
function outline(value) {
  if (!isNested(value) || !Object.keys(value).length) return asText(value);
  const line = ([key, item]) => `${Array.isArray(value) ? "-" : `${key}:`} ${brief(item)}`;
  return Object.entries(value).map(line).join("\n");
}

function valueBox(value, content = asText(value)) {
  const selector = typeof value === "string" ? "div.value" : "pre.value";
  return words(selector, value === "" ? h("small", "(empty)") : content);
}

/** Documents and named texts are for reading, so each is a paragraph, with no JSON. */
function evidence(value) {
  const entries = isNested(value) ? Object.entries(value) : [];
  if (!entries.length || entries.some(([, text]) => typeof text !== "string"))
    return valueBox(value);
  const paragraph = ([name, text]) => words("p", isMapping(value) && h("b", `${name}: `), text);
  return h("div.value.documents", entries.map(paragraph));
}

/** Both texts as lists of nodes, with the words that the other lacks in del and ins elements. */
function wordDiff(before, after) {
  const [a, b] = [before, after].map((text) => text.match(WORD) ?? []);
  let [start, end] = [0, ""];
  while (start < a.length && a[start] === b[start]) start++;
  while (Math.min(a.length, b.length) > start && a.at(-1) === b.at(-1)) {
    end = a.pop() + end;
    b.pop();
  }
  const sides = markedWords(a.splice(start), b.splice(start));
  return sides.map((middle) => [a.join(""), middle, end]);
}

/** By the longest common subsequence. */
function markedWords(a, b) {
  if (a.length * b.length > MOST_DIFF_CELLS) return [h("del", a.join("")), h("ins", b.join(""))];
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] =
        a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const [left, right] = [[], []];
  const mark = (nodes, tag, word) => {
    if (nodes.at(-1) === " " && nodes.at(-2)?.localName === tag) word = nodes.pop() + word;
    if (nodes.at(-1)?.localName === tag) nodes.at(-1).append(word);
    else nodes.push(h(tag, word));
  };
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      left.push(a[i++]);
      right.push(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) {
      mark(left, "del", a[i++]);
    } else mark(right, "ins", b[j++]);
  }
  return [left, right];
}
