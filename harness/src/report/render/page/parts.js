// The report's data, and the pieces that views are made of. Its text only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const rulesById = new Map(data.rules.map((rule) => [rule.id, rule]));
const casesById = new Map(data.cases.map((summary) => [summary.id, summary]));
const familyOf = (ruleId) => ruleId.split(".")[0];

// A pass is stored as the bare index of its target.
const results = data.results.flatMap(([id, level, rules, outcomes]) =>
  outcomes.map((stored) => {
    const outcome = typeof stored === "number" ? { target: stored, status: "pass" } : stored;
    const { stack, db } = data.targets[outcome.target];
    return { ...outcome, stack, db, case: id, level, rules };
  }));

const LOOKS = {
  pass: ["passes", "✓", "passes"],
  fail: ["fails", "✗", "fails"],
  differ: ["differs", "≠", "differs"],
  setup: ["partial", "◐", "fails in set-up"],
  error: ["broken", "!", "no verdict"],
  unsupported: ["untested", "–", "unsupported"],
  skipped: ["untested", "–", "skipped"],
  inapplicable: ["untested", "·", "does not apply"],
};

function outcomeOf(result) {
  if (result.status !== "fail" && result.status !== "known") return result.status;
  if (result.phase === "setup") return "setup";
  return result.level === "open" ? "differ" : "fail";
}

function element(name, attributes, ...children) {
  const node = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}

const distinct = (items, key) => [...new Set(items.map((item) => item[key]))];
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const muted = (text) => element("span", { class: "muted" }, text);
const code = (text) => element("code", {}, text);
const title = (...parts) => element("span", { class: "title" }, parts);
const link = (state, ...text) => element("a", { href: `#${new URLSearchParams(state)}` }, text);

// The content is built on first opening, because a report can hold tens of thousands of results.
function fold(className, summary, content, open) {
  const node = element("details", { class: className }, element("summary", {}, summary));
  const fill = () => node.children.length === 1 && node.append(element("div", {}, content()));
  node.addEventListener("toggle", fill);
  if (open) {
    node.open = true;
    fill();
  }
  return node;
}

// One chip for each outcome and stack, naming the databases.
function chips(shown) {
  const byOutcome = groupBy(shown, outcomeOf);
  const order = ["fail", "differ", "error", "setup", "unsupported", "skipped", "pass", "inapplicable"];
  return element("span", { class: "chips" }, order.map((outcome) => {
    const [look, sign, words] = LOOKS[outcome];
    return [...groupBy(byOutcome.get(outcome) ?? [], (result) => result.stack)].map(([stack, some]) => {
      const known = some.every((result) => result.status === "known") ? " (known)" : "";
      const cases = distinct(some, "case").length;
      return element("span", { class: `chip ${look}` }, `${sign} `, element("b", {}, stack),
        ` ${words}${known} on ${distinct(some, "db").join(", ")}`, cases > 1 && ` · ${cases} cases`);
    });
  }));
}

// Values side by side, with the lines that some other side lacks marked.
function sides(labelled) {
  const texts = labelled.map(([, value]) => JSON.stringify(value ?? null, null, 2).split("\n"));
  const bare = (line) => line.trim().replace(/,$/, "");
  const sets = texts.map((lines) => new Set(lines.map(bare)));
  const shared = (line) => /^[[\]{}]$/.test(bare(line)) || sets.every((set) => set.has(bare(line)));
  return element("div", { class: "sides" }, labelled.map(([label], index) =>
    element("div", {}, element("h4", {}, label), element("pre", {}, texts[index].map((line) =>
      [shared(line) ? line : element("mark", {}, line), "\n"])))));
}

function calls(exchanges) {
  return element("ol", { class: "calls" }, exchanges.map(({ line, step, args, ...answer }) =>
    element("li", {}, element("b", {}, step), " ", args !== null && JSON.stringify(args),
      element("div", { class: "muted" }, "→ ", Object.entries(answer).map(([kind, value]) =>
        `${kind === "value" ? "" : `${kind} `}${JSON.stringify(value)} `)))));
}

function failureDetail(result) {
  const { step, line, mismatches, expected, actual, elsewhere = {} } = result.failure;
  const expectation = outcomeOf(result) === "differ" ? "The reference's choice" : "Expected";
  const wanted = expected?.$unordered ? [`${expectation}, in any order`, expected.$unordered] : [expectation, expected];
  const others = Object.entries(elsewhere).map(([db, value]) => [`On ${db}`, value]);
  return [
    element("p", {}, "At ", code(step), `, line ${line}:`),
    element("ul", {}, mismatches.map((mismatch) => element("li", {}, code(mismatch)))),
    sides([wanted, ["Actual", actual]]),
    others.length > 0 && fold("", "On the stack's other databases", () => sides(others)),
    fold("", `The ${counted(result.failure.calls.length, "call")} up to here`, () => calls(result.failure.calls)),
  ];
}

// Results of one case that went the same way are shown once.
function findings(shown) {
  const noteworthy = shown.filter((result) => !["pass", "inapplicable"].includes(result.status));
  const sameness = ({ stack, status, missing, message, failure }) =>
    JSON.stringify([stack, status, missing, message, failure?.line, failure?.mismatches, failure?.actual]);
  return [...groupBy(noteworthy, sameness).values()].map((alike) => {
    const [result] = alike;
    return element("div", { class: `finding ${LOOKS[outcomeOf(result)][0]}` },
      chips(alike),
      result.missing?.length > 0 && element("p", {}, "Lacks ", code(result.missing.join(", "))),
      result.message && (result.status === "error"
        ? element("pre", {}, result.message)
        : element("p", {}, muted("Baseline: "), result.message)),
      result.failure && failureDetail(result));
  });
}

function caseFold(id, marks, detail, state, open) {
  const summary = casesById.get(id);
  const head = [title(summary?.title, muted(id), link({ view: state.view, case: id }, "link")), marks];
  const place = summary && element("p", { class: "muted" }, code(`${summary.file}:${summary.line}`));
  return fold("case", head, () => element("div", { class: "body" }, place, detail()), open);
}

function caseFolds(shown, state) {
  const cases = [...groupBy(shown, (result) => result.case)];
  return cases.map(([id, some]) => caseFold(id, chips(some), () => findings(some), state, cases.length === 1));
}
