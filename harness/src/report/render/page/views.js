// Each view picks its items from the report, and lays out those that pass the filters.

const having = (...outcomes) => results.filter((result) => outcomes.includes(outcomeOf(result)));
const intro = (text) => element("p", { class: "muted" }, text);
const isLinked = (state) => Boolean(state.rule || state.case);

function byRule(shown, state) {
  const wanted = (id) => (!state.rule || id === state.rule) && (!state.family || familyOf(id) === state.family);
  const rank = (id) => data.families.indexOf(familyOf(id));
  const levelRank = (id) => ["must", "should", "open"].indexOf(rulesById.get(id).level);
  const groups = [...groupBy(shown, (result) => result.rules.filter(wanted))]
    .sort(([one], [other]) => levelRank(one) - levelRank(other) || rank(one) - rank(other) || one.localeCompare(other));
  return groups.map(([id, some]) => {
    const { level, statement, source } = rulesById.get(id);
    const head = [
      title(code(id), element("span", { class: `level ${level}` }, level), muted(source.join(", ")),
        link({ view: state.view, rule: id }, "link")),
      element("span", {}, statement),
      chips(some.filter((result) => result.status !== "inapplicable")),
    ];
    return fold("card group", head, () => caseFolds(some, state), isLinked(state) || groups.length === 1);
  });
}

function byCause(heading, shown, causesOf, state) {
  const groups = [...groupBy(shown, causesOf)].sort(([, one], [, other]) => other.length - one.length);
  return groups.length > 0 && [heading, groups.map(([cause, some]) =>
    fold("card group", [title(code(cause)), chips(some)], () => caseFolds(some, state), isLinked(state)))];
}

function failuresView(shown, state) {
  const only = (outcome) => shown.filter((result) => outcomeOf(result) === outcome);
  return [
    byCause(element("h3", {}, "No verdict: a driver or database broke"), only("error"),
      (result) => (result.message ?? "").split("\n")[0], state),
    byRule(only("fail"), state),
    byCause([element("h3", {}, "Failed in set-up"), intro("These cases never reached their rule, so it is not charged with them.")],
      only("setup"), (result) => result.failure?.step ?? "", state),
  ];
}

function divergenceDetail(divergence) {
  return element("div", { class: "finding differs" },
    element("p", {}, `At line ${divergence.line}:`),
    typeof divergence.known === "string" && element("p", {}, muted("In the baseline. "), divergence.known),
    sides(Object.entries(divergence.answers)));
}

const placeOf = ({ stack, operation, field }) => JSON.stringify([stack, operation, field]);

function divergencesView(shown, state) {
  const groups = [...groupBy(shown, placeOf).values()].sort((one, other) => other.length - one.length);
  return [
    intro("Here one stack's databases gave different answers to the same calls, whether or not a case asserts them."),
    groups.map((alike) => {
      const [{ stack, operation, field }] = alike;
      const cases = [...groupBy(alike, (divergence) => divergence.case)];
      const head = title(code(operation), code(field), muted(`${stack}, ${counted(cases.length, "case")}`));
      const content = () => cases.map(([id, some], index) =>
        caseFold(id, null, () => some.map(divergenceDetail), state, index === 0));
      return fold("card group", head, content, isLinked(state) || groups.length === 1);
    }),
  ];
}

const resultsByCase = groupBy(results, (result) => result.case);
const divergences = data.divergences.map((divergence) => {
  const [{ rules, level } = { rules: [] }] = resultsByCase.get(divergence.case) ?? [];
  return { ...divergence, rules, level };
});
const ruleCount = (items) => counted(new Set(items.flatMap((item) => item.rules)).size, "rule");

const VIEWS = new Map(Object.entries({
  matrix: { label: "Matrix" },
  failures: {
    label: "Failures",
    items: having("fail", "setup", "error"),
    count: ruleCount(having("fail")),
    draw: failuresView,
  },
  differences: {
    label: "Differences",
    items: having("differ"),
    count: ruleCount(having("differ")),
    draw: (shown, state) => [
      intro("No document settles these, so they are not faults. Each statement is the reference's choice."),
      byRule(shown, state),
    ],
  },
  divergences: {
    label: "Divergences",
    items: divergences,
    count: String(groupBy(divergences, placeOf).size),
    draw: divergencesView,
  },
  unsupported: {
    label: "Unsupported",
    items: having("unsupported"),
    count: counted(distinct(having("unsupported"), "case").length, "case"),
    draw: (shown, state) => byCause(
      intro("These cases need something that the stack lacks. They never count as passed."),
      shown, (result) => result.missing, state),
  },
  rules: { label: "All rules", items: results, draw: byRule },
}));
