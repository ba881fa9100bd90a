// Shows what the address asks for. A view that the reader returns to is as they left it.

const VIEWS = {
  changes: changesView,
  evals: evalsView,
  compare: compareView,
  judge: judgeView,
  trace: traceView,
};
const NO_ROW = { row: null, of: null, repeat: null };
const KEPT_VIEWS = 20;

const [viewArea, dialog] = ["view", "row"].map((id) => document.getElementById(id));
const tabs = document.querySelector("nav");
const tabLinks = new Map([...tabs.children].map((link) => [choicesIn(link.hash).view, link]));
const drawnViews = new Map(); // address -> {node, scroll}
let current = null;

function viewName() {
  const { view } = choices();
  return tabLinks.has(view) ? view : tabLinks.keys().next().value;
}

const viewAddress = () => address({ view: viewName(), ...NO_ROW });
const tabsTop = () => document.getElementById("tabs-top").offsetTop;

function go(target) {
  history.pushState(null, "", target);
  route();
}

/** For a change that the view has drawn already, and that needs no entry in the history. */
function amendAddress(changes) {
  drawnViews.delete(viewAddress());
  history.replaceState(null, "", address(changes));
  drawnViews.set(viewAddress(), current);
  tabLinks.get(viewName()).href = viewAddress();
}

function showView() {
  const [name, key] = [viewName(), viewAddress()];
  if (drawnViews.get(key) === current) return;
  const [previous, focused] = [current, document.activeElement];
  if (previous) previous.scroll = scrollY;
  current = drawnViews.get(key) ?? { name, node: h("div", VIEWS[name](choices())) };
  drawnViews.delete(key);
  drawnViews.set(key, current);
  if (drawnViews.size > KEPT_VIEWS) drawnViews.delete(drawnViews.keys().next().value);

  for (const [view, link] of tabLinks) link.ariaCurrent = view === name ? "page" : null;
  tabLinks.get(name).href = key;
  for (const section of document.querySelectorAll("#scoreboard, #tests")) {
    section.hidden = name !== "evals";
  }
  viewArea.replaceChildren(current.node);
  if (!previous) return;
  const sameTab = previous.name === name;
  scrollTo(0, sameTab ? previous.scroll : (current.scroll ?? Math.min(previous.scroll, tabsTop())));
  const sameControl = sameTab && focused.name && viewArea.querySelector(`[name=${focused.name}]`);
  (sameControl || viewArea).focus({ preventScroll: true });
}

function showRow() {
  const { row: id, of: label, repeat } = choices();
  if (!id) return dialog.close();
  const suite = SUITES.findIndex((each) => each.label === label);
  const row = findRow(suite, id, repeat);
  show(dialog, row ? rowInFull(row) : missingRow(id, label));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("button").focus();
  dialog.scrollTo(0, 0);
}

function route() {
  showView();
  showRow();
}

/** However many rows are opened in turn, they take one entry in the history. */
function openRow(link) {
  const target = address({ ...NO_ROW, ...link });
  if (dialog.open) history.replaceState(history.state, "", target);
  else history.pushState({ overView: true }, "", target);
  route();
}

function leaveRow() {
  if (dialog.open || !choices().row) return;
  if (history.state?.overView) history.back();
  else history.replaceState(null, "", address(NO_ROW));
}

/** Brings into sight what a link pointed at, which is often below the first screen. */
function reveal() {
  const target = document.getElementById(choices().at) ?? viewArea;
  if (target.getBoundingClientRect().top > innerHeight * 0.5) target.scrollIntoView();
}

function followLink(event) {
  const link = event.target.closest("a[href^='#view='], a[href^='#row=']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash.startsWith("#row=")) return openRow(choicesIn(link.hash));
  if (link.hash !== location.hash) go(link.hash);
  if (!tabs.contains(link)) reveal();
}

function switchTheme() {
  const { style } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
  style.colorScheme = isDark ? "light" : "dark";
}

history.scrollRestoration = "manual";
addEventListener("popstate", route);
addEventListener("click", followLink);
dialog.addEventListener("close", leaveRow);
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
document.getElementById("theme").addEventListener("click", switchTheme);

route();
if (address(NO_ROW) !== "#") reveal();
