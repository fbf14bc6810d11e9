// Search, the legend, the layer switch and the panel of the chosen node or link.
"use strict";

const LINKS_AT_FIRST = 8;
const UNREAD_BECAUSE = {
  dead: "it gave no page",
  blocked: "it refuses crawlers",
  "script-only": "scripts draw its pages",
  parked: "its domain is parked",
  "bad-certificate": "its certificate is not valid",
  "not-archived": "the archive lacks or excludes it",
  "archive-down": "the archive failed to answer",
  pending: "it is still to be crawled",
};
const communityName = (node) => `${node.community} · ${data.communities[node.community]}`;
const paragraph = (className, text) => element("p", { className }, text);

function markOf(mark) {
  const span = element("span", { className: `mark ${mark?.shape ?? ""}` });
  if (mark) span.style.background = mark.colour;
  return span;
}

function row(mark, name, figure, onclick) {
  const parts = [markOf(mark), element("span", { className: "name" }, name), element("span", { className: "figure" }, figure)];
  return element(onclick ? "button" : "div", { className: "row", title: name, onclick }, ...parts);
}

// A long list is one stop for the Tab key, and the arrow keys move within it.
function makeOneTabStop(list) {
  const buttons = [...list.querySelectorAll("button")];
  const moveTo = (chosen) => buttons.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));
  moveTo(buttons[0]);
  list.onkeydown = (event) => {
    const place = buttons.indexOf(event.target);
    const next = buttons.at({ ArrowDown: place + 1, ArrowUp: Math.max(place - 1, 0), Home: 0, End: -1 }[event.key] ?? Infinity);
    if (!next) return;
    event.preventDefault();
    moveTo(next);
    next.focus();
  };
  return list;
}

// The chosen node or link

function select(node, link = null) {
  Object.assign(state, { selected: node, link });
  byId("results").hidden = true;
  showDetails();
  if (node?.mark) bringIntoView(node);
  redraw();
}

function reveal(node) {
  if (node.mark && !isShown(node)) filter(new Set(), Infinity);
  select(node);
}

let opener = null;
function goTo(node) {
  if (!byId("details").contains(document.activeElement)) opener = document.activeElement;
  reveal(node);
  byId("details").focus({ preventScroll: true });
}

function closeDetails() {
  const hadFocus = byId("details").contains(document.activeElement);
  select(null);
  if (hadFocus) (opener?.checkVisibility() ? opener : canvas).focus({ preventScroll: true });
}

// A page that includes the map can add to the panel. It hears `detailsshown` with the node, or `linkshown` for each
// direction of a link, with the names of its `source` and `target` and the `place` in the panel to add to.
function showDetails() {
  const node = state.selected, panel = byId("details");
  panel.hidden = !node && !state.link;
  panel.replaceChildren(...(node ? describe(node).filter(Boolean) : []));
  panel.scrollTop = panel.parentNode.scrollTop = 0;
  if (node) panel.dispatchEvent(new CustomEvent("detailsshown", { detail: node }));
  if (state.link) showLink(panel, ...state.link);
}

const closeButton = () => element("button", { ariaLabel: "Close", className: "close", onclick: closeDetails }, "✕");

function showLink(panel, first, second) {
  panel.append(element("h2", {}, "Link", closeButton()), ...[first, second].map((end) => row(end.mark, end.id, "", () => goTo(end))));
  for (const [source, target] of data.directed ? [[first, second], [second, first]] : [[first, second]]) {
    if (!weightOf(source, target)) continue;
    const ends = `${source.id} ${data.directed ? "→" : "–"} ${target.id}`;
    const place = element("div", {}, element("h3", {}, ends, element("span", {}, `strength\u00a0${number(weightOf(source, target))}`)));
    panel.append(place);
    panel.dispatchEvent(new CustomEvent("linkshown", { detail: { source: source.id, target: target.id, place } }));
  }
}

function describe(node) {
  const name = node.url ? element("a", { href: node.url, target: "_blank", rel: "noopener noreferrer" }, node.id) : node.id;
  const origin = [node.step, node.layer === null ? "" : `layer ${node.layer}`].filter(Boolean).join(", ");
  const cause = UNREAD_BECAUSE[node.crawl_state] ?? "no page of it is stored";
  const parts = [
    element("h2", {}, name, closeButton()),
    node.title && paragraph("title", node.title),
    element("div", { id: "actions" }),
    node.unread && paragraph("warning", `Could not be read: ${cause}. Its links out are unknown.`),
    node.crawl_state === "capped" && paragraph("muted", "Read in part: its page budget ran out, or its pages brought nothing new."),
    node.mark && row(node.mark, data.field === "community" ? communityName(node) : `${data.field}: ${node.value || "none"}`, ""),
    node.mark && data.field !== "community" && paragraph("muted", `Community ${communityName(node)}`),
    (node.reason || node.step) && element("h3", {}, "Why it was admitted"),
    (node.reason || node.step) && paragraph("reason", `${node.reason} ${origin && `(${origin})`}`),
  ];
  if (!node.mark) return [...parts, paragraph("", "Not on the map: no link to or from another member is known.")];
  const why = "The reason has the figures by which the site was judged. The link strengths below also count the pages and subhosts that were found later, so they can be higher.";
  const figures = columns().slice(2).flatMap((column) => [element("dt", {}, column.title), element("dd", {}, figureOf(node, column))]);
  return [
    ...parts,
    node.layer > 0 && node.step !== "curated" && paragraph("note", why),
    data.directed && linkList("links-in", "Links in", node.linksIn, node.in_degree),
    (node.out_degree || !node.unread) && linkList("links-out", data.directed ? "Links out" : "Links", node.linksOut, node.out_degree),
    element("dl", {}, ...figures),
  ];
}

function linkList(id, title, links, total) {
  links.sort((a, b) => b.weight - a.weight || (b.end.weighted_degree ?? 0) - (a.end.weighted_degree ?? 0));
  const list = element("div", { id });
  const fill = (count) => {
    list.replaceChildren(...links.slice(0, count).map(({ end, weight }) => row(end.mark, end.id, number(weight), end.mark && (() => goTo(end)))));
    makeOneTabStop(list);
  };
  const showAll = () => {
    fill(links.length);
    more.replaceWith(links.length < total ? paragraph("note", "These are the strongest. edges.csv lists every link.") : "");
    list.querySelector("button")?.focus({ preventScroll: true });
  };
  const more = element("button", { className: "link", onclick: showAll }, `Show ${links.length < total ? "" : "all "}${number(links.length)}`);
  fill(LINKS_AT_FIRST);
  const heading = element("h3", {}, `${title} (${number(total)})`, total && element("span", {}, "strength"));
  return element("div", {}, heading, list, links.length > LINKS_AT_FIRST && more);
}

// Search

// The nodes that a name, a pasted address or some of their words stand for, the best match first.
function matches(typed) {
  const bare = (text) => text.toLowerCase().replace(/^([a-z]+:\/\/)?(www\d*\.)?/, "").replace(/[/?#]+$/, "");
  const query = bare(typed), path = `${query.replace(/[?#].*/, "").replace(/:\d+/, "")}/`, host = path.split("/")[0];
  const place = (node) => {
    const id = bare(node.id);
    const holdsAddress = path.startsWith(`${id}/`) || (node.url && bare(node.url) === query);
    const tests = [id === query, holdsAddress, id.includes(query), host.endsWith(`.${id}`), node.words.includes(typed.toLowerCase())];
    // Of the sites that hold an address, the one with the longest name is the nearest to it.
    return tests.indexOf(true) - (holdsAddress || tests[3] ? id.length / 10000 : 0);
  };
  const found = [...nodes, ...isolated].map((node) => ({ node, place: place(node) })).filter(({ place }) => place > -1);
  return found.sort((a, b) => a.place - b.place).map(({ node }) => node);
}

function search() {
  const typed = byId("search").value.trim();
  const found = typed ? matches(typed) : [];
  const none = data.complete ? "No match." : "No match in the picture. The file nodes.csv lists everything.";
  const note = !found.length ? none : found.length > 12 ? `${number(found.length - 12)} more` : "";
  const list = byId("results");
  list.hidden = !typed;
  list.replaceChildren(...found.slice(0, 12).map((node) => row(node.mark, node.id, "", () => goTo(node))), note && paragraph("muted", note));
  // A page that includes the map can add what it finds beyond the map.
  list.dispatchEvent(new CustomEvent("searched", { detail: { typed, found } }));
  makeOneTabStop(list);
  return found;
}

byId("search").oninput = search;
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") {
    search().slice(0, 1).forEach(reveal);
    // The focus stays in the box, and what is typed next replaces the name.
    event.target.select();
  }
  if (event.key === "ArrowDown") byId("results").querySelector("button")?.focus();
};
document.addEventListener("keydown", (event) => event.key === "Escape" && data && closeDetails());

// Filters

function filter(entries, layer) {
  Object.assign(state, { entries, layer });
  // A layer can hold none of the chosen communities. The map then shows the whole layer, and not a blank.
  if (!nodes.some(isShown)) state.entries = new Set();
  showFilters();
  fit();
}

function showFilters() {
  const shown = nodes.filter(isShown).length;
  byId("legend").classList.toggle("filtered", state.entries.size > 0);
  [...byId("legend").children].forEach((button, entry) => {
    const drawn = nodes.filter((node) => node.entry === entry && inLayer(node)).length;
    Object.assign(button, { ariaPressed: state.entries.has(entry), disabled: !drawn });
    button.lastChild.textContent = number(state.layer < Infinity ? drawn : data.legend[entry].size);
  });
  for (const button of byId("layers").children) button.ariaPressed = Number(button.value) === state.layer;
  byId("show-all").hidden = !state.entries.size && state.layer === Infinity;
  byId("count").textContent = shown < nodes.length ? `Showing ${number(shown)} of ${number(nodes.length)}.` : "";
  showRanking();
}

function toggle(entry) {
  const entries = new Set(state.entries);
  if (!entries.delete(entry)) entries.add(entry);
  filter(entries, state.layer);
}

function setUpPanels() {
  byId("caption").textContent = data.caption;
  byId("legend-title").textContent = data.field === "community" ? "Communities" : `Colour: ${data.field}`;
  byId("legend").replaceChildren(...data.legend.map((mark, entry) => row(mark, mark.name, "", () => toggle(entry))));
  byId("key-seed").hidden = !nodes.some((node) => node.seed);
  byId("key-unread").hidden = !nodes.some((node) => node.unread);

  const layers = [...new Set(nodes.map((node) => node.layer))].filter((layer) => layer !== null).sort((a, b) => a - b);
  const layerName = (layer) => (layer === Infinity ? "All layers" : layer ? `To layer ${layer}` : "Seeds");
  const layerButton = (layer) => element("button", { value: layer, onclick: () => filter(state.entries, layer) }, layerName(layer));
  byId("layers").hidden = layers.length < 2;
  byId("layers").replaceChildren(...[...layers.slice(0, -1).slice(0, 6), Infinity].map(layerButton));

  const [summary, list] = byId("isolated").children;
  byId("isolated").hidden = !isolated.length;
  summary.textContent = "With no known links";
  list.replaceChildren(...isolated.map((node) => row(null, node.id, node.unread ? "not read" : "", () => goTo(node))));
  makeOneTabStop(list);
}

byId("show-all").onclick = () => filter(new Set(), Infinity);
