// Building elements. Strings only ever become text nodes, so no data can turn into markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** h("a.line.head", {href}, ...children); the attributes may be left out. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

const isMapping = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const asText = (value) =>
  typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2);
const unique = (values) => [...new Set(values)].filter(Boolean);
const count = (number) => number.toLocaleString("en");
const pill = (tone, text = tone) => h(`span.pill.${tone}`, text);
const bar = (share) => h("span.bar", { style: `--share:${share}` });
const hint = (...text) => h("p.hint", ...text);
const empty = (...text) => h("p.empty", ...text);
const titled = (title, ...body) => h("div", h("h4", title), body);

/** A value on one line, without the punctuation of JSON. */
function brief(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(brief).join(", ") || "(none)";
  if (!isMapping(value)) return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${brief(item)}`)
    .join(", ");
}

function valueBox(value, content = asText(value)) {
  return h(
    typeof value === "string" ? "div.value" : "pre.value",
    value === "" ? h("small", "(empty)") : content,
  );
}

function rateCell({ text, note, meter }) {
  const style = meter && `--rate:${meter[0]};--low:${meter[1]};--high:${meter[2]}`;
  return h("span.rate", h("b", text), " ", h("small", note), meter && h("span.meter", { style }));
}

function table({ head, rows }) {
  const content = (cell) => (cell?.constructor === Object ? rateCell(cell) : cell);
  const line = ([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((cell, i) => h("td", { "data-label": head[i + 1] }, content(cell))),
    );
  const header = h(
    "thead",
    h(
      "tr",
      head.map((name) => h("th", name)),
    ),
  );
  return h(
    "div.card.scroll",
    h(head.length > 3 ? "table.wide" : "table", header, h("tbody", rows.map(line))),
  );
}

function figures(named) {
  const given = Object.entries(named).filter(([, value]) => value);
  return h(
    "dl.figures",
    given.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** Draws a few items at a time, so that ten thousand rows cost no more than fifty. */
function paged(items, draw, firstSize, laterSize = firstSize) {
  const page = (start, end) => {
    const more = ({ target }) => {
      const next = page(end, end + laterSize);
      target.replaceWith(...next);
      (next[0].querySelector("summary, a") ?? next[0]).focus();
    };
    const drawn = items.slice(start, end).map((item, index) => draw(item, start + index));
    const left = items.length - end;
    return left > 0
      ? [...drawn, h("button.more", { onclick: more }, `Show more (${count(left)} left)`)]
      : drawn;
  };
  return page(0, firstSize);
}

/** A details element whose body is drawn when it first opens. */
function lazyDetails(selector, summary, body, open = false) {
  const details = h(selector, { open }, summary);
  const draw = () => details.children.length === 1 && fill(details, {}, [body()]);
  details.addEventListener("toggle", draw);
  if (open) draw();
  return details;
}
