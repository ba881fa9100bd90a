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

/** An element for a user's or a model's words, which may run from right to left. */
const words = (selector, ...children) => h(selector, { dir: "auto" }, children);

const isMapping = (value) => value?.constructor === Object;
const unique = (values) => [...new Set(values)].filter(Boolean);
const count = (number) => number.toLocaleString("en");
const pill = (tone, text = tone) => words(`span.pill.${tone}`, text);
const bar = (share) => h("span.bar", { style: `--share:${share}` });
const hint = (...text) => h("p.hint", text);
const empty = (...text) => h("p.empty", text);
const titled = (title, ...body) => h("div", h("h4", title), body);
const spaced = (...parts) => parts.flat().flatMap((part) => (part ? [part, " "] : []));

/** Draws a few items at a time, so that ten thousand rows cost no more than fifty. */
function paged(items, draw, firstSize, laterSize = firstSize) {
  const page = (start, end) => {
    const more = ({ target }) => {
      const next = page(end, end + laterSize);
      target.replaceWith(...next);
      (next[0].querySelector("summary, a, button") ?? next[0]).focus();
    };
    const drawn = items.slice(start, end).map((item, index) => draw(item, start + index));
    const left = items.length - end;
    if (left <= 0) return drawn;
    return [...drawn, h("button.more", { onclick: more }, `Show more (${count(left)} left)`)];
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

const folded = (title, body, open) =>
  lazyDetails("details.folded", h("summary", title), body, open);
