// One case, step by step.

const SEES = { damage: "sees the damage", "intended-rows": "gives the intended rows", "other-rows": "gives different wrong rows", error: "fails to read" };
const WITNESSES = { model: "expected", files: "in the files", engine: "returned", count: "counted" };

function differingRows(cell, columns) {
  const kinds = [
    ["− missing", cell.missing ?? [], cell.missing_count ?? 0],
    [cell.kept ? "+ should be gone" : cell.symptom === "rows-returned" ? "+ deleted, and back" : "+ unexpected", cell.unexpected ?? [], cell.unexpected_count ?? 0],
  ];
  const value = (v) => html("td", { class: v === null && "null" }, v === null ? "null" : JSON.stringify(v).slice(1, -1));
  const lines = kinds.flatMap(([label, rows, total]) => [
    ...rows.map((row) => html("tr", {}, html("th", { scope: "row" }, label), row.map(value))),
    total > rows.length && html("tr", {}, html("th", { scope: "row" }, label), html("td", { colspan: 99 }, `${count(total - rows.length, "row")} not shown`)),
  ]).filter(Boolean);
  // Older histories do not name the columns of a write.
  const headings = columns ?? (cell.missing?.[0] ?? cell.unexpected?.[0] ?? []).map((_, i) => `column ${i + 1}`);
  return lines.length > 0 && html("div", { class: "scroll" }, html("table", { class: "rows" },
    html("thead", {}, html("tr", {}, html("td", {}), headings.map((name) => html("th", { scope: "col" }, name)))),
    html("tbody", {}, lines)));
}

const termOf = (run, label) => (run.terms[label] ? html("a", { class: "term", href: "#to=" + run.terms[label] }, label) : label);

function cellFacts(run, aCase, cell, event, names) {
  const rule = (f) => [f.rule, html("span", {},
    [names.get(f.number) ?? f.file, f.field].filter(Boolean).join(", "), `: expected ${f.expected}; found ${f.found}`)];
  const facts = [
    ["rows", Object.entries(WITNESSES).filter(([key]) => event.rows?.[key] !== undefined).map(([key, word]) => `${event.rows[key]} ${word}`).join(" · ")],
    ...Object.entries(event.require?.want ?? {}).map(([what, least]) => [what, `${event.require.have[what] ?? 0}, and the scenario needs ${least}`]),
    ["detail", cell.detail],
    ["error", cell.error && html("pre", {}, cell.error)],
    ...(event.findings ? event.findings.map(rule) : [["rules", cell.rules?.join(", ")]]),
    ["readers", Object.entries(cell.readers ?? {}).map(([engine, sees]) => `${engine} ${SEES[sees]}`).join(" · ")],
    ["on v2", cell.control],
    ["second try", cell.rerun && cell.rerun + (cell.flaky ? ", so it is flaky" : "")],
    ["known as", cell.known],
    ["follows", cell.caused_by && html("a", { href: cellLink(aCase, cell.caused_by) }, "step " + cell.caused_by.split("/").slice(-2).join(", by "))],
  ];
  return html("dl", {}, facts.filter(([, text]) => text).map(([label, text]) => [html("dt", {}, termOf(run, label)), html("dd", {}, text)]));
}

function cellPictures(cell, event, earlier, names) {
  if (cell.operation === "read") return cell.summary && earlier && picture("Files that it read", earlier, names);
  if (!event.files) return cell.summary && earlier && picture("Files before", earlier, names, harmedFiles(event));
  const damaged = cell.outcome === "corrupt";
  return [
    damaged && earlier && picture("Files before", earlier, names),
    picture("Files after", event.files, names, harmedFiles(event), damaged ? lostVectors(event.files, earlier) : []),
  ];
}

const harmedFiles = (event) => new Set((event.findings ?? []).filter((f) => f.severity === "harm" && f.number).map((f) => f.number));

// copyButton selects the text where the browser keeps the clipboard from a page.
function copyButton(label, source) {
  const button = html("button", { type: "button" }, label);
  button.onclick = async () => {
    getSelection().selectAllChildren(source);
    button.textContent = await navigator.clipboard?.writeText(source.textContent).then(() => "Copied", () => "") || "Selected: press Ctrl+C";
  };
  return button;
}

function repeatBox(aCase, cell) {
  const command = aCase.repeats?.[cell.repeat - 1];
  const text = html("pre", { id: "repeat" }, command);
  return html("div", { class: "repeat" }, html("p", { class: "actions" },
    command && copyButton("Copy the command that repeats this", text),
    html("a", { id: "self", href: cellLink(aCase, cellId(aCase, cell)) }, "Link to this step"), backLink()), command && text);
}

function timeline(run, events, aCase, chosenId) {
  const eventOf = (cell) => events[(aCase.side ?? "") + cell.event] ?? {};
  const names = fileNames(aCase.cells.map((cell) => eventOf(cell).files).filter(Boolean));
  const chosen = aCase.cells.find((cell) => cellId(aCase, cell) === chosenId);
  let layout = null;
  let table = null;
  const forkNote = (cells) => {
    const [was, is] = [table, cells.map((cell) => eventOf(cell).table).find(Boolean) ?? table];
    table = is;
    return was && was !== is && html("p", { class: "fork lead" }, "From here the case has a table of its own, with the same files and a new name.");
  };
  const draw = (cell) => {
    const event = eventOf(cell);
    const earlier = layout;
    layout = event.files ?? layout;
    const writes = cell.operation !== "read" && cell.operation !== "require";
    const open = cell === chosen || (writes && cell.outcome !== "blocked");
    const pictures = html("div", { class: "pictures" }, cellPictures(cell, event, earlier, names));
    const body = [differingRows(cell, event.columns), pictures, cellFacts(run, aCase, cell, event, names)];
    return html("details", { class: cell === chosen ? `cell chosen ${cell.outcome}` : "cell", open: open && "" },
      html("summary", {}, html("b", {}, cell.operation), html("span", {}, cell.engine),
        writes && html("span", { class: "tag" }, cell.role ?? "set-up"),
        cell.format_version > 0 && html("span", { class: "tag" }, `on v${cell.format_version}`), outcomeBadge(run, cell.outcome),
        html("a", { href: cellLink(aCase, cellId(aCase, cell)), "aria-label": "Link to this cell" }, "#")),
      cell.summary && html("p", { class: "problem" }, cell.summary),
      cell === chosen && repeatBox(aCase, cell),
      event.statement && html("pre", { class: "statement" }, event.statement),
      // The way to the cell is told by its statements; the rest of a sound write is one click away.
      writes && cell.outcome === "ok" && cell !== chosen ? html("details", {}, html("summary", { class: "lead" }, "Rows and files"), body) : body);
  };
  const steps = Map.groupBy(aCase.cells, stepOf);
  return [
    html("p", {}, backLink()),
    html("h2", { tabindex: -1 }, aCase.scenario, aCase.side && html("small", {}, ` (${aCase.side})`)),
    html("p", {}, run.about[aCase.scenario]),
    html("p", { class: "lead" }, rolesOf(aCase)),
    !chosen && repeatBox(aCase, aCase.cells.at(-1)),
    html("p", { class: "headings lead" }, html("span", {}, "Step"), "Operation · engine · role · format version · outcome"),
    html("ol", { class: "timeline" }, [...steps].map(([step, cells]) => html("li", {}, html("span", { class: "number" }, step), forkNote(cells), cells.map(draw)))),
  ];
}
