// The address after `#` holds the view and the filters, so every state of the page is a link.

const form = document.getElementById("filters");
const FILTERS = {
  stack: ["All stacks", distinct(data.targets, "stack")],
  db: ["All databases", distinct(data.targets, "db")],
  family: ["All families", data.families],
  level: ["All levels", ["must", "should", "open"]],
};

function currentState() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!VIEWS.has(state.view)) state.view = Object.keys(state).length > 0 ? "rules" : "matrix";
  return state;
}

function searchText(item) {
  item.text ??= [
    item.case, casesById.get(item.case)?.title, item.stack, item.db, item.message, item.known, item.missing,
    item.failure?.step, item.failure?.mismatches, item.operation, item.field,
    item.rules.map((id) => [id, rulesById.get(id).statement]),
  ].join(" ").toLowerCase();
  return item.text;
}

function filtered(items, state) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return items.filter((item) =>
    ["stack", "level", "case"].every((key) => !state[key] || item[key] === state[key])
    && (!state.db || item.db === state.db || Object.hasOwn(item.answers ?? {}, state.db))
    && (!state.rule || item.rules.includes(state.rule))
    && (!state.family || item.rules.some((id) => familyOf(id) === state.family))
    && words.every((word) => searchText(item).includes(word)));
}

function drawTabs(state) {
  const { rule, case: _, level, ...kept } = state;
  document.getElementById("tabs").replaceChildren(...[...VIEWS].map(([view, { label, count }]) => {
    const tab = link(view === "matrix" ? { view } : { ...kept, view }, label, count && element("small", {}, count));
    if (view === state.view) tab.setAttribute("aria-current", "page");
    return tab;
  }));
}

function draw() {
  const state = currentState();
  const { items, draw: layOut } = VIEWS.get(state.view);
  const view = document.getElementById("view");
  drawTabs(state);
  document.getElementById("matrix").hidden = Boolean(items);
  view.hidden = !items;
  for (const control of form.elements) {
    if (control.value !== (state[control.name] ?? "")) control.value = state[control.name] ?? "";
  }
  if (!items) return;
  const shown = filtered(items, state);
  view.replaceChildren(element("div", {},
    isLinked(state) && element("p", {}, "Only ", code(state.case || state.rule), ". ", link({ view: state.view }, "Show all")),
    shown.length > 0
      ? layOut(shown, state)
      : element("p", { class: "card empty" }, items.length > 0 ? "Nothing matches these filters." : "There are none.")));
}

function follow() {
  draw();
  if (location.hash) document.getElementById("explorer").scrollIntoView();
}

form.append(
  element("input", { type: "search", name: "q", placeholder: "Search rules, cases and mismatches", "aria-label": "Search" }),
  ...Object.entries(FILTERS).map(([name, [all, values]]) =>
    element("select", { name, "aria-label": name }, new Option(all, ""), values.map((value) => new Option(value, value)))));
form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  const { view } = currentState();
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams([["view", view === "matrix" ? "rules" : view], ...chosen])}`);
  draw();
});
addEventListener("hashchange", follow);
follow();
