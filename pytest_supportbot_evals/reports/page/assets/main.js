// Draws what the address asks for.

const VIEWS = { evals: evalsView, compare: compareView, judge: judgeView, trace: traceView };
const NO_ROW = { row: null, of: null, repeat: null };
const [viewArea, dialog] = ["view", "row"].map((id) => document.getElementById(id));
let drawnFor = null;

function drawView(chosen) {
  const view = Object.hasOwn(VIEWS, chosen.view) ? chosen.view : "evals";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#view=${view}` ? "page" : null;
  }
  for (const section of document.querySelectorAll("#scoreboard, #tests"))
    section.hidden = view !== "evals";
  // Redrawing must not cost a reader their place, least of all one who uses the keyboard.
  const focused = viewArea.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = viewArea.querySelector(".choices")?.scrollTop;
  show(viewArea, VIEWS[view](chosen));
  viewArea.querySelector(".choices")?.scrollTo(0, scrolled);
  if (focused)
    viewArea
      .querySelector(focused.name ? `[name="${focused.name}"]` : "[aria-current]")
      ?.focus({ preventScroll: true });
}

function route() {
  const chosen = state();
  const row = findRow(chosen.of, chosen.row, chosen.repeat);
  // A row opens over the view, which stays as the reader left it.
  if (drawnFor !== address(NO_ROW)) drawView(chosen);
  drawnFor = address(NO_ROW);
  if (!chosen.row) return dialog.close();
  const missing = h(
    "article",
    h("h2", { id: "row-title" }, "No such row"),
    hint(`This report has no row ${chosen.row} in ${chosen.of}.`),
  );
  show(dialog, row ? rowInFull(row) : missing);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("button")?.focus();
  dialog.scrollTo(0, 0);
}

addEventListener("hashchange", route);
viewArea.addEventListener(
  "input",
  ({ target }) => target.type === "search" && (drawnFor = address(NO_ROW)),
);
dialog.addEventListener("close", () => !dialog.open && state().row && go(NO_ROW));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

for (const link of document.querySelectorAll(".scoreboard a, .highlights a:not([href*='&row='])")) {
  link.addEventListener("click", () => setTimeout(() => viewArea.scrollIntoView()));
}

document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

route();
// A shared link should show what it points at, which on a phone is below the first screen.
const pointsIntoView = address(NO_ROW) !== address({}, {});
if (pointsIntoView && viewArea.getBoundingClientRect().top > innerHeight * 0.7)
  viewArea.scrollIntoView();
