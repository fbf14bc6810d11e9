// Search, the legend, the layer switch, the clicked node's panel and the ranking. Data goes in only as text.
"use strict";

const isolated = records(data.isolated);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 });
const score = d3.format(".4f");
const communityName = (node) => `${node.community} · ${data.communities[node.community]}`;
const UNREAD_BECAUSE = { dead: "it did not answer", blocked: "it refuses crawlers", "script-only": "scripts draw its pages" };

function appendMark(parent, mark) {
  const span = parent.append("span").attr("class", `mark ${mark ? mark.shape : ""}`);
  if (mark) span.style("background", mark.colour);
}

function appendRow(parent, mark, name, figure, onClick) {
  const row = parent.append(onClick ? "button" : "div").attr("class", "row").attr("title", name).on("click", onClick);
  appendMark(row, mark);
  row.append("span").attr("class", "name").text(name);
  row.append("span").attr("class", "figure").text(figure);
  return row;
}

function select(node) {
  state.selected = node;
  showDetails(node);
  redraw();
}

function goTo(node) {
  if (node.mark) {
    if (!isShown(node)) filter(new Set(), Infinity);
    bringIntoView(node);
  }
  d3.select("#results").property("hidden", true);
  select(node);
}

function showDetails(node) {
  const panel = d3.select("#details").property("hidden", !node).text("");
  if (!node) return;
  const heading = panel.append("h2");
  const name = heading.append(node.url ? "a" : "span").text(node.id).style("font-weight", 700);
  if (node.url) name.attr("href", node.url).attr("target", "_blank").attr("rel", "noopener noreferrer");
  heading.append("button").attr("aria-label", "Close").text("✕").on("click", () => select(null));
  if (node.title) panel.append("p").attr("class", "title").text(node.title);
  if (node.unread) {
    const cause = UNREAD_BECAUSE[node.crawl_state] || "no page of it is stored";
    panel.append("p").attr("class", "warning").text(`Could not be read: ${cause}. Its links out are unknown.`);
  }
  if (node.crawl_state === "capped") panel.append("p").attr("class", "muted").text("Read in part: its page budget ran out.");
  if (node.mark) appendRow(panel, node.mark, communityName(node), "");
  if (node.reason || node.step) {
    panel.append("h3").text("Why it was admitted");
    const origin = [node.step, node.layer === null ? "" : `layer ${node.layer}`].filter(Boolean).join(", ");
    panel.append("p").attr("class", "reason").text(`${node.reason} ${origin && `(${origin})`}`);
  }
  if (node.mark) {
    if (data.directed) appendLinks(panel, "links-in", "Strongest links in", node.links_in, node.in_degree);
    if (node.out_degree || !node.unread) {
      appendLinks(panel, "links-out", data.directed ? "Strongest links out" : "Strongest links", node.links_out, node.out_degree);
    }
    const figures = panel.append("dl");
    for (const { title, key, format } of COLUMNS.slice(2)) {
      figures.append("dt").text(title);
      figures.append("dd").text(format(node[key]));
    }
  } else panel.append("p").text("Not on the map: no link to or from another member is known.");
  panel.node().parentNode.scrollTop = 0;
}

function appendLinks(panel, id, title, listed, total) {
  panel.append("h3").text(`${title} (${listed.length < total ? `${listed.length} of ` : ""}${number(total)})`);
  const list = panel.append("div").attr("id", id);
  for (const { end, weight } of listed) appendRow(list, end.mark, end.id, number(weight), end.mark ? () => goTo(end) : null);
}

// Search

function matches(query) {
  const place = (node) => {
    const id = node.id.toLowerCase();
    return [id === query, id.includes(query), node.title.toLowerCase().includes(query)].indexOf(true);
  };
  return [...nodes, ...isolated].filter((node) => place(node) >= 0).sort((a, b) => place(a) - place(b));
}

function search() {
  const query = d3.select("#search").property("value").trim().toLowerCase().replace(/^https?:\/\/(www\.)?|\/$/g, "");
  const found = query ? matches(query) : [];
  const list = d3.select("#results").property("hidden", !query).text("");
  for (const node of found.slice(0, 12)) appendRow(list, node.mark, node.id, "", () => goTo(node));
  const none = data.complete ? "No match." : "No match in the picture. The file nodes.csv lists everything.";
  if (!found.length || found.length > 12) list.append("p").attr("class", "muted").text(found.length ? `${number(found.length - 12)} more` : none);
  return found;
}

d3.select("#search").on("input", search).on("keydown", () => {
  if (d3.event.key === "Enter") search().slice(0, 1).forEach(goTo);
});
d3.select("body").on("keydown", () => {
  if (d3.event.key !== "Escape") return;
  d3.select("#results").property("hidden", true);
  select(null);
});
canvas.on("click", function () {
  d3.select("#results").property("hidden", true);
  select(nodeAt(d3.mouse(this)));
});

// Filters

function filter(entries, layer) {
  Object.assign(state, { entries, layer });
  d3.select("#legend").classed("filtered", entries.size > 0).selectAll("button").attr("aria-pressed", (_, entry) => entries.has(entry));
  d3.select("#layers").selectAll("button").attr("aria-pressed", (value) => value === layer);
  d3.select("#show-all").property("hidden", !entries.size);
  const shown = nodes.filter(isShown).length;
  d3.select("#count").text(shown < nodes.length ? `Showing ${number(shown)} of ${number(nodes.length)}.` : "");
  showRanking();
  redraw();
}

data.legend.forEach((mark, entry) => {
  appendRow(d3.select("#legend"), mark, mark.number ? `${mark.number} · ${mark.name}` : mark.name, number(mark.size), () => {
    const entries = new Set(state.entries);
    if (!entries.delete(entry)) entries.add(entry);
    filter(entries, state.layer);
  });
});
d3.select("#show-all").on("click", () => filter(new Set(), state.layer));
d3.select("#key-seed").property("hidden", !nodes.some((node) => node.seed));
d3.select("#key-unread").property("hidden", !nodes.some((node) => node.unread));

const layers = [...new Set(nodes.map((node) => node.layer))].filter((layer) => layer !== null).sort(d3.ascending);
d3.select("#layers").property("hidden", layers.length < 2)
  .selectAll("button").data([...layers.slice(0, -1).slice(0, 6), Infinity]).enter().append("button")
  .text((layer) => (layer === Infinity ? "All layers" : layer ? `To layer ${layer}` : "Core"))
  .on("click", (layer) => filter(state.entries, layer));

const unlinked = d3.select("#isolated").property("hidden", !isolated.length);
unlinked.select("summary").text("With no known links");
for (const node of isolated) appendRow(unlinked, null, node.id, node.unread ? "not read" : "", () => goTo(node));

// Ranking

const COLUMNS = [
  { title: "Name", key: "id", ascending: true },
  { title: "Community", key: "community", ascending: true },
  { title: "Weighted degree", key: "weighted_degree", format: number },
  ...(data.directed
    ? [{ title: "Linked from", key: "in_degree", format: number }, { title: "Links to", key: "out_degree", format: number }]
    : [{ title: "Degree", key: "degree", format: number }]),
  { title: "PageRank", key: "pagerank", format: score },
  { title: "Authority", key: "authority", format: score },
  ...(data.directed ? [{ title: "Hub", key: "hub", format: score }] : []),
  { title: "Rank by inlinks", key: "inlink_rank", format: number, ascending: true, hint: "In its community, by the members that link to it" },
  { title: "Rank by path", key: "path_rank", format: number, ascending: true, hint: "In its community, by mean distance to the other members" },
  { title: "Stability", key: "stability", format: d3.format(".0%"), hint: "The share of its fellow members that it stays with, over all runs" },
];
const ROWS_AT_A_TIME = 200;
const ranking = { key: "weighted_degree", ascending: false, rows: ROWS_AT_A_TIME };

function showRanking() {
  if (d3.select("#ranking").property("hidden")) return;
  const order = ranking.ascending ? d3.ascending : d3.descending;
  const sorted = nodes.filter(isShown).sort((a, b) => order(a[ranking.key], b[ranking.key]));
  d3.selectAll("th").attr("aria-sort", ({ key }) => (key !== ranking.key ? null : ranking.ascending ? "ascending" : "descending"));
  const body = d3.select("tbody").text("");
  for (const node of sorted.slice(0, ranking.rows)) {
    const row = body.append("tr").on("click", () => select(node));
    row.append("td").attr("title", node.title || node.id).append("button").text(node.id);
    const community = row.append("td").attr("title", communityName(node));
    appendMark(community, node.mark);
    community.append("span").text(communityName(node));
    for (const { key, format } of COLUMNS.slice(2)) {
      row.append("td").text(key === "out_degree" && node.unread && !node[key] ? "not read" : format(node[key]));
    }
  }
  d3.select("#more").property("hidden", sorted.length <= ranking.rows);
}

d3.select("thead tr").selectAll("th").data(COLUMNS).enter().append("th").attr("scope", "col").attr("title", ({ hint }) => hint)
  .on("click", ({ key, ascending }) => {
    Object.assign(ranking, { key, ascending: key === ranking.key ? !ranking.ascending : Boolean(ascending) });
    showRanking();
  })
  .append("button").text(({ title }) => title);
d3.select("#more").on("click", () => {
  ranking.rows += ROWS_AT_A_TIME;
  showRanking();
});
d3.selectAll("#show-map, #show-ranking").on("click", function () {
  d3.selectAll("#show-map, #show-ranking").attr("aria-pressed", (_, place, buttons) => buttons[place] === this);
  d3.select("#ranking").property("hidden", this.id === "show-map");
  showRanking();
});

filter(new Set(), Infinity);
