// Runs inside the report, opened at a link to the case t/2, and uses it as a reader would.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const groups = () => texts(".group > summary .title > code:first-child");
const broken = [];

function check(what, actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected)) broken.push(`${what}: ${JSON.stringify(actual)}`);
}

function follow(link) {
  link.click();
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function enter(name, value) {
  const control = document.querySelector(`[name=${name}]`);
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

function unfold() {
  for (let closed; (closed = document.querySelector("details:not([open])"));) {
    closed.open = true;
    closed.dispatchEvent(new Event("toggle"));
  }
}

const tab = (label) => follow(all("#tabs a").find((link) => link.textContent.startsWith(label)));

check("a deep link opens its case", texts(".case[open] > summary .title .muted"), ["t/2"]);
check("expected beside actual", texts(".sides h4"), ["Expected", "Actual"]);
check("the actual value", JSON.parse(texts(".sides pre")[1]), [HOSTILE]);

tab("Failures");
check("failures by rule", groups(), ["cc.dedup", "mine.should"]);
enter("level", "should");
check("a filter", groups(), ["mine.should"]);
check("the address follows", location.hash, "#view=failures&level=should");
enter("level", "");
enter("q", "T/2 缺失");
check("a search", groups(), ["cc.dedup"]);
enter("db", "memory");
check("a search and a filter", texts(".empty"), ["Nothing matches these filters."]);

tab("Matrix");
follow(document.querySelector("#matrix .cell.differs"));
check("a cell leads to its rules", groups(), ["mine.open"]);
check("a difference is no failure", all("#view .fails").length, 0);

for (const label of ["Failures", "Differences", "Divergences", "Unsupported", "All rules"]) {
  tab("Matrix");
  tab(label);
  unfold();
  check(`${label} shows the text`, document.getElementById("view").textContent.includes(HOSTILE), true);
  check(`${label} makes no markup of it`, all("img").length, 0);
}
check("no script ran", document.title, "jeeflow compatibility report");

document.body.dataset.outcome = broken.join("; ") || "all hold";
