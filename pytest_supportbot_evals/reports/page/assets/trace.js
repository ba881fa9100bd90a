// The Trace view: what each row sent and got back, and where its time and money went.

const TRACE_ORDERS = {
  "": ["Most calls first", (row) => row.spans.length],
  time: ["Slowest first", (row) => row.seconds ?? -1],
  cost: ["Most expensive first", (row) => row.dollars ?? -1],
};
const NOT_KEPT = "… [cut to keep this page small: the run record has it]";

/** In what a call sent and got back, `true` stands for the row's own input or output. */
function spansOf({ spans = [], input, output }) {
  const own = (sent, role, content) => (sent === true ? { role, content } : sent);
  return spans.map(([name, kind, parent, start, seconds, latency, tokens, cost, more]) => {
    const traffic = more.traffic && {
      ...more.traffic,
      messages: more.traffic.messages?.map((sent) => own(sent, "user", input)),
      reply: own(more.traffic.reply, "assistant", output),
    };
    return { name, kind, parent, start, seconds, latency, tokens, cost, ...more, traffic };
  });
}

const shared = (key) => DATA.shared[key] ?? NOT_KEPT;

/** All that a call sent. core/traffic.py says how the record avoids holding any of it twice. */
function messagesOf({ follows, messages = [] }, spans) {
  const whole = (each) => {
    if (typeof each === "number") return spans[each].traffic.reply;
    if (typeof each !== "string") return each;
    return each.startsWith("…") ? each : shared(each);
  };
  const earlier = follows == null ? [] : messagesOf(spans[follows].traffic, spans);
  return [...earlier, ...messages.map(whole)];
}

function message(sent) {
  if (typeof sent === "string") return hint(sent);
  const { role, content, parts = [], tool_calls: calls = [] } = sent;
  const text = parts.map(shared).join("") + content;
  const call = ({ name, arguments: given }) =>
    h("pre.value", h("b", name), " ", JSON.stringify(given));
  const body = [(text || !calls.length) && valueBox(text), calls.map(call)];
  return h("div.message", h("small", role), h("div", body));
}

function modelTraffic(traffic, spans) {
  const { messages, tools, settings, reply } = traffic;
  const all = messagesOf(traffic, spans);
  const earlier = all.splice(0, all.length - messages.length);
  const names = tools && [shared(tools)].flat().map((tool) => tool.name);
  return [
    h("h4", "Sent"),
    earlier.length > 0 &&
      folded(`Earlier messages, sent again (${earlier.length})`, () => earlier.map(message)),
    all.map(message),
    tools && folded(`Tools: ${unique(names).join(", ")}`, () => valueBox(shared(tools))),
    settings && folded("Settings", () => valueBox(shared(settings))),
    reply && titled("Reply", message(reply)),
  ];
}

/** A tool's own span seldom has its result, but the next model call was sent it. */
function toolResult(span, spans) {
  const isTool = (each) => each.attributes?.["gen_ai.tool.name"];
  const place = spans.indexOf(span);
  const asked = spans.findLastIndex((each, i) => i < place && each.traffic?.reply?.tool_calls);
  const next = spans.findIndex((each) => each.traffic?.follows === asked);
  if (!isTool(span) || next < place) return null;
  const tools = spans.slice(asked, next).filter(isTool);
  const results = spans[next].traffic.messages.filter((sent) => sent.role === "tool");
  const isSure =
    results.length === tools.length &&
    results.length === spans[asked].traffic.reply.tool_calls.length;
  return isSure ? results[tools.indexOf(span)].content : null;
}

function spanDetails(span, spans) {
  const { error, retries, attributes, traffic = {} } = span;
  const value = (title, shown) => shown != null && titled(title, valueBox(shown));
  const own = (name) => traffic[name] ?? attributes?.[`gen_ai.tool.call.${name}`];
  const result = own("result");
  return h(
    "div.traffic",
    value("Error", error),
    value("Failed tries before this one", retries?.join("\n")),
    traffic.messages && modelTraffic(traffic, spans),
    value("Arguments", own("arguments")),
    result == null
      ? value("Result, as sent to the model", toolResult(span, spans))
      : value("Result", result),
    attributes && folded("Attributes", () => valueBox(attributes), own("arguments") == null),
  );
}

function waterfall(row) {
  const spans = spansOf(row);
  const origin = Math.min(...spans.map(({ start }) => start));
  const length = Math.max(...spans.map(({ start, seconds }) => start + seconds)) - origin || 1;
  const children = Map.groupBy(spans, (span) => span.parent);
  const under = (parent, depth) =>
    (children.get(parent) ?? []).map((span) => [
      draw(span, depth),
      under(spans.indexOf(span), depth + 1),
    ]);

  function draw(span, depth) {
    const { name, kind, start, seconds, error, retries } = span;
    const title = spaced(
      name,
      !name.startsWith(kind) && h("small", kind),
      retries && pill("miss", `retried ×${retries.length}`),
      error != null && pill("error"),
    );
    const place = `--start:${(start - origin) / length};--share:${seconds / length}`;
    const cells = [
      h("span.name", { style: `--depth:${depth}` }, title),
      h(`span.track.${kind}`, { style: place }),
      [span.latency, span.tokens, span.cost].map((figure) => h("span", figure)),
    ];
    if (!(error || span.attributes || span.traffic)) return h("div.span", cells);
    return lazyDetails("details", h("summary.span", cells), () => spanDetails(span, spans));
  }

  const head = ["Span", "Timeline", "Latency", "Tokens", "Cost"].map((name) => h("span", name));
  return h("div.waterfall", h("div.span.head", head), under(null, 0));
}

function tracedRow(row, index) {
  const summary = h(
    "summary",
    h(
      "span",
      spaced(words("b", rowName(row)), outcomePill(row), h("small", SUITES[row.suite].label)),
    ),
    [row.figures?.Latency, row.figures?.Cost?.split(" ")[0]].map((figure) => h("span", figure)),
  );
  const body = () =>
    h(
      "div.padded",
      hint(
        words("bdi", brief(row.input).slice(0, 300)),
        " ",
        h("a", { href: rowLink(row) }, "Open the row"),
      ),
      cutNote(row),
      waterfall(row),
    );
  return lazyDetails("details.fold.traced", summary, body, index === 0);
}

function traceView({ sort }) {
  const traced = ROWS.filter((row) => row.spans);
  if (!traced.length)
    return empty("No row has a trace. Calls and OpenTelemetry spans appear here.");
  const [, size] = TRACE_ORDERS[sort] ?? TRACE_ORDERS[""];
  traced.sort((a, b) => size(b) - size(a));
  const list = ({ suite, q }) => {
    const found = traced.filter((row) => isChosen(SUITES[row.suite], { suite }) && matches(row, q));
    return found.length
      ? h("div.card.list", paged(found, tracedRow, 50))
      : empty("No row matches.");
  };
  const orders = Object.entries(TRACE_ORDERS).map(([value, [text]]) => [value, text]);
  return [
    h("h2", "Trace"),
    hint("Click a span to see what it sent and got back. A replay shows the recorded times."),
    searched("Id, text or reason", list, suiteMenu(traced), menu("Order", "sort", orders, sort)),
  ];
}
