// The views and their filters. The address holds all state, so that any view can be linked to.

const PAGE = 200;
const address = () => new URLSearchParams(location.hash.slice(1));

function filterFindings(state) {
  const words = (state.get("find") ?? "").toLowerCase().split(/\s+/);
  const fits = (key, value) => !state.get(key) || state.get(key) === value;
  for (const finding of all(".finding")) {
    const text = finding.textContent.toLowerCase();
    finding.hidden = !(words.every((word) => text.includes(word)) && fits("of", finding.dataset.engine) && fits("age", finding.dataset.age));
  }
  const groups = all(".group");
  for (const group of groups) group.hidden = all(".finding", group).every((finding) => finding.hidden);
  byId("no-findings").hidden = groups.length === 0 || groups.some((group) => !group.hidden);
}

// NARROWING words the filters that only a link sets.
const NARROWING = {
  after: (engine) => `after a write by ${engine}`,
  finding: (id) => `of the finding ${id}`,
  own: () => "not caused by another step",
  judged: () => "passed or failed",
};

function matchingCells(run, state) {
  const words = state.get("cells").toLowerCase().split(/\s+/).filter(Boolean);
  const exact = ["engine", "capability", "after", "finding"].map((key) => [key, state.get(key)]).filter(([, value]) => value);
  const version = state.get("version");
  const found = [];
  for (const aCase of run.cases) {
    for (const cell of aCase.cells) {
      if (!exact.every(([key, value]) => cell[key] === value)) continue;
      const outcome = version ? cell["v" + version] : cell.outcome;
      const control = version === "2" && cell.v3 !== undefined;
      if (!outcome || (state.has("own") && cell.caused_by) || (state.has("judged") && !run.judged.includes(outcome))) continue;
      if (state.get("outcome") && outcome !== state.get("outcome")) continue;
      if (words.length > 0) {
        const text = [aCase.id, cell.engine, cell.operation, outcome, cell.summary, cell.error, cell.detail, cell.known, cell.rules].join(" ").toLowerCase();
        if (!words.every((word) => text.includes(word))) continue;
      }
      found.push({ aCase, cell, outcome, control, rank: run.outcomes.indexOf(outcome) });
    }
  }
  return found.sort((a, b) => a.rank - b.rank);
}

function listCells(run, state, atLeast) {
  const found = matchingCells(run, state);
  const rows = html("tbody", {});
  const more = html("button", { type: "button" }, "Show more");
  const row = ({ aCase, cell, outcome, control }) => html("tr", {},
    html("td", {}, outcomeBadge(run, outcome)),
    html("td", { class: "long" }, html("a", { href: cellLink(aCase, cellId(aCase, cell)) }, `${aCase.scenario}, step ${stepOf(cell)}`), html("small", {}, rolesOf(aCase))),
    control ? html("td", { class: "long" }, `the v2 control of ${cell.operation} by ${cell.engine}`) : html("td", { class: "long" }, cell.summary ?? `${cell.operation} by ${cell.engine}`,
      html("small", {}, (cell.caused_by ? "follows an earlier failure. " : "") + (cell.error ?? cell.detail ?? "").slice(0, 160))),
    html("td", {}, !control && cell.on_v2));
  more.onclick = () => {
    rows.append(...found.slice(rows.children.length, rows.children.length + PAGE).map(row));
    more.hidden = rows.children.length === found.length;
  };
  do more.onclick(); while (!more.hidden && rows.children.length < atLeast);
  const narrowed = Object.keys(NARROWING).filter((key) => state.get(key)).map((key) => {
    const wider = new URLSearchParams(state);
    wider.delete(key);
    return [" ", html("a", { class: "tag", href: "#" + wider, title: "Remove this filter" }, `${NARROWING[key](state.get(key))} ×`)];
  });
  byId("cell-list").replaceChildren(
    html("p", { class: "lead", role: "status" }, `${count(found.length, "cell")}, worst first`, narrowed),
    html("div", { class: "scroll" }, html("table", { class: "list" },
      html("thead", {}, html("tr", {}, ["Outcome", "Case", "What happened", "On v2"].map((title) => html("th", {}, title)))), rows)),
    html("p", {}, more));
}

async function showCase(state) {
  const [run, events] = await Promise.all([unpack("packed-cases"), unpack("packed-events")]);
  const id = state.get("cell");
  const aCase = run.cases.find((c) => (c.side ?? null) === state.get("side") && id.startsWith(c.id + "/"));
  const cell = aCase?.cells.find((c) => cellId(aCase, c) === id);
  document.title = `icetrial: ${cell ? `${cell.outcome}: ${cell.operation} by ${cell.engine}, in ` : ""}${aCase?.scenario ?? "no such cell"}`;
  byId("case").replaceChildren(...(aCase ? timeline(run, events, aCase, id)
    : [html("h2", { tabindex: -1 }, "This report has no such cell"), html("p", {}, html("code", {}, id)), backLink()]));
}

const pageTitle = document.title;

// places holds where the reader was in each view that they have left, by its address.
const places = new Map();
let leaving = null;
// filtered holds the address at which the overview and the list were last shown, and so their filters.
const filtered = { overview: "", cells: "" };
let listLeadsToCase = false;

// wayBack is the view that the reader came down from.
const wayBack = () => (document.body.dataset.view === "case" && listLeadsToCase ? filtered.cells : filtered.overview);

function goTo(hash) {
  // The browser reports no change for the address that it has already.
  if (hash === location.hash) show(true);
  else location.hash = hash;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".back")) return goTo(wayBack());
  let hash = link.hash;
  const target = new URLSearchParams(hash.slice(1)).get("to");
  if (target) {
    const state = new URLSearchParams(filtered.overview.slice(1));
    state.set("to", target);
    hash = "#" + state;
  }
  if (hash !== location.hash) leaving = { top: scrollY, rows: all("#cell-list tbody tr").length, link: link.getAttribute("href") };
  goTo(hash);
});
history.scrollRestoration = "manual";

// show draws the view that the address names. It moves the focus only when the reader has gone somewhere.
async function show(moved, place) {
  const [hash, state] = [location.hash, address()];
  const view = state.has("cell") ? "case" : state.has("cells") && byId("cells") ? "cells" : "overview";
  document.title = view === "cells" ? "icetrial: cells" : pageTitle;
  if (view === "case") await showCase(state);
  if (view === "cells") listCells(await unpack("packed-cases"), state, place?.rows ?? 0);
  if (view === "overview") filterFindings(state);
  if (hash !== location.hash) return;
  for (const name of ["overview", "cells", "case"]) byId(name)?.toggleAttribute("hidden", name !== view);
  if (view !== "case") [filtered[view], listLeadsToCase] = [hash, view === "cells"];
  document.body.dataset.view = view;
  if (!moved) return;
  for (const control of all(".filters [name]")) control.value = state.get(control.name) ?? "";
  if (place) {
    all("a", byId(view)).find((link) => link.getAttribute("href") === place.link && link.checkVisibility())?.focus({ preventScroll: true });
    return scrollTo(0, place.top);
  }
  if (view === "overview") return jumpTo(byId(state.get("to")));
  const chosen = view === "case" && byId("case").querySelector(".chosen");
  (chosen ? chosen.querySelector("summary") : byId(view).querySelector("h2")).focus({ preventScroll: true });
  if (chosen) chosen.scrollIntoView();
  else scrollTo(0, 0);
}

// jumpTo takes the focus along, so that the next Tab goes on from there.
function jumpTo(target) {
  if (!target) return scrollTo(0, 0);
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function navigate({ oldURL }) {
  const followed = leaving;
  leaving = null;
  if (followed) places.set(new URL(oldURL).hash, followed);
  // A link leads to its target. Back, Esc and the way to the overview lead to where the reader was.
  show(true, !followed || location.hash === "" ? places.get(location.hash) : undefined);
}

function refilter({ target }) {
  const state = address();
  state.delete("to");
  if (target.value || target.name === "cells") state.set(target.name, target.value);
  else state.delete(target.name);
  history.replaceState(null, "", "#" + state);
  show(false);
}
for (const control of all(".filters [name]")) control.addEventListener(control.matches("select") ? "change" : "input", refilter);

function moveInGrid(link, [down, right]) {
  const rows = all("tbody tr", link.closest("table"));
  let [r, c] = [rows.indexOf(link.closest("tr")), link.closest("td").cellIndex];
  for (let cell; (cell = rows[(r += down)]?.cells[(c += right)]); ) {
    if (cell.querySelector("a")) return cell.querySelector("a").focus();
  }
}

addEventListener("keydown", (event) => {
  const arrow = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const typing = event.target.matches("input, select");
  if (event.ctrlKey || event.metaKey || event.altKey || (typing && event.key !== "Escape")) return;
  // A browser would empty the search box.
  if (typing) event.target.blur();
  else if (event.key === "/") byId(document.body.dataset.view).querySelector("input")?.focus();
  else if (event.key === "Escape" && document.body.dataset.view !== "overview") goTo(wayBack());
  else if (arrow && event.target.matches(".grid td a")) moveInGrid(event.target, arrow);
  else return;
  event.preventDefault();
});

addEventListener("hashchange", navigate);
show(true);
