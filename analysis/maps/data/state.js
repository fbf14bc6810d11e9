// The map's data, and what the reader has chosen. The choices are kept in the address, so a reload keeps them.
"use strict";

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 });
const lowest = (items, measure) => {
  const measures = items.map(measure);
  return items[measures.indexOf(Math.min(...measures))];
};

// Children that are strings become text, so nothing in the data is ever read as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

let data = null;
let nodes = [], isolated = [], arcs = [];
const state = { entries: new Set(), layer: Infinity, selected: null, link: null, hovered: null, ranking: false, sort: "-weighted_degree" };
// `x` and `y` are the point of the map in the middle of the canvas. Until it is `moved`, the view stays fitted.
const view = { x: 0, y: 0, scale: 1, fittedScale: 1, width: 0, height: 0, moved: false };

const inLayer = (node) => !(node.layer > state.layer);
const isShown = (node) => inLayer(node) && (!state.entries.size || state.entries.has(node.entry));
const named = (id) => [...nodes, ...isolated].find((node) => node.id === id) ?? null;

function records(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
}

// Shows a map. A later call replaces the data, and keeps the view and the reader's choices.
function showMap(given) {
  const address = data ? choices() : new URLSearchParams(location.hash.slice(1));
  data = given;
  nodes = records(data.nodes);
  isolated = records(data.isolated);
  const words = new Map(Object.entries(data.words));
  for (const node of [...nodes, ...isolated]) node.words = `${node.title}\n${words.get(node.id) ?? ""}`.toLowerCase();
  for (const node of nodes) {
    Object.assign(node, { y: -node.y, mark: data.legend[node.entry], linksIn: [], linksOut: [], neighbours: new Set([node]) });
  }
  arcs = records(data.arcs).map((arc) => ({ ...arc, first: nodes[arc.first], second: nodes[arc.second] }));
  const ends = [...nodes, ...data.undrawn.map((id) => ({ id }))];
  for (const link of records(data.links)) {
    const source = ends[link.source], target = ends[link.target];
    source.linksOut?.push({ end: target, weight: link.weight });
    target[data.directed ? "linksIn" : "linksOut"]?.push({ end: source, weight: link.weight });
    if (source.mark && target.mark) source.neighbours.add(target), target.neighbours.add(source);
  }
  restore(address);
  setUpPanels();
  setUpRanking();
  resize();
  showFilters();
  showDetails();
}

function choices() {
  const address = new URLSearchParams();
  if (state.selected) address.set("site", state.selected.id);
  for (const end of state.link ?? []) address.append("link", end.id);
  for (const entry of state.entries) address.append("only", data.legend[entry].name);
  if (state.layer < Infinity) address.set("layer", state.layer);
  if (state.ranking) address.set("ranking", state.sort);
  if (view.moved) address.set("at", [view.x, view.y, view.scale].map((value) => value.toFixed(3)).join("_"));
  return address;
}

function restore(address) {
  const names = address.getAll("only");
  const [x, y, scale] = (address.get("at") ?? "").split("_").map(Number);
  Object.assign(state, {
    selected: named(address.get("site")),
    link: address.has("link") ? address.getAll("link").map(named) : null,
    hovered: null,
    entries: new Set(data.legend.flatMap((mark, entry) => (names.includes(mark.name) ? [entry] : []))),
    layer: Number(address.get("layer") ?? Infinity),
    ranking: address.has("ranking"),
    sort: address.get("ranking") ?? state.sort,
  });
  if (state.link?.filter((node) => node?.mark).length !== 2) state.link = null;
  if (!nodes.some(isShown)) Object.assign(state, { entries: new Set(), layer: Infinity });
  if (scale > 0 && Number.isFinite(x + y + scale)) Object.assign(view, { x, y, scale, moved: true });
}

let remembering = 0;
function remember() {
  // A map inside a notebook has no address of its own. Browsers limit how often an address may change.
  if (location.protocol === "about:") return;
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `#${choices()}`), 100);
}
