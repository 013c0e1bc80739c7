"use strict";
// Everything that a run recorded reaches the page through these helpers, and so only ever as text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const unpacked = new Map();
function unpack(id) {
  if (!unpacked.has(id)) {
    const text = atob(byId(id).textContent.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    unpacked.set(id, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(id);
}

const stepOf = (cell) => (cell.part ? `${cell.step}.${cell.part}` : `${cell.step}`);
const cellId = (aCase, cell) => `${aCase.id}/${stepOf(cell)}/${cell.engine}`;
const cellLink = (aCase, id) => "#" + new URLSearchParams(aCase.side ? { side: aCase.side, cell: id } : { cell: id });
const backLink = () => html("a", { class: "back", href: "#" }, "← Back");
const rolesOf = (aCase) => Object.entries(aCase.roles ?? {}).map(([role, engine]) => `${role}: ${engine}`).join(" · ");

function outcomeBadge(run, outcome) {
  return html("span", { class: `outcome ${outcome}` }, html("i", { "aria-hidden": true }, run.marks[outcome]), outcome);
}
