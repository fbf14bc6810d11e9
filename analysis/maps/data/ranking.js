// The ranking: the map's nodes as a table that can be sorted.
"use strict";

const ROWS_AT_A_TIME = 200;
let rowsShown = ROWS_AT_A_TIME;
const score = (value) => value.toFixed(4);
const share = (value) => `${Math.round(100 * value)}%`;

const columns = () => [
  { title: "Name", key: "id", ascending: true },
  { title: "Community", key: "community", ascending: true },
  { title: "Weighted degree", key: "weighted_degree", format: number, hint: "The summed strength of its links, in and out" },
  ...(data.directed
    ? [{ title: "Linked from", key: "in_degree", format: number }, { title: "Links to", key: "out_degree", format: number }]
    : [{ title: "Degree", key: "degree", format: number }]),
  { title: "PageRank", key: "pagerank", format: score },
  { title: "Authority", key: "authority", format: score },
  ...(data.directed ? [{ title: "Hub", key: "hub", format: score }] : []),
  { title: data.estimated.includes("betweenness") ? "Betweenness (sampled)" : "Betweenness", key: "betweenness", format: score, hint: "The share of the shortest paths between others that pass it" },
  { title: "Participation", key: "participation", format: (value) => value.toFixed(2), hint: "0 if its links stay in one community, and near 1 if they spread over many" },
  { title: "Rank by inlinks", key: "inlink_rank", format: number, ascending: true, hint: "In its community, by the members that link to it" },
  { title: "Rank by path", key: "path_rank", format: number, ascending: true, hint: "In its community, by mean distance to the other members" },
  { title: "Stability", key: "stability", format: share, hint: "The share of its fellow members that it stays with, over all runs" },
];

// A figure that rests on links out is unknown for a site that was not read, and is not zero.
function figureOf(node, { key, format }) {
  if (node.unread && !node[key] && ["out_degree", "hub", "betweenness", "stability"].includes(key)) return "not read";
  return node[key] === null ? "–" : format(node[key]);
}

function rankingRow(node) {
  return element(
    "tr",
    { onclick: () => goTo(node) },
    element("td", { title: node.title || node.id }, element("button", {}, markOf(node.mark), node.id)),
    element("td", { title: communityName(node) }, communityName(node)),
    ...columns().slice(2).map((column) => element("td", {}, figureOf(node, column))),
  );
}

// `state.sort` is the key of a column, with a minus before it for the largest first.
function showRanking() {
  byId("show-map").ariaPressed = !state.ranking;
  byId("show-ranking").ariaPressed = state.ranking;
  byId("ranking").hidden = !state.ranking;
  byId("stage").inert = state.ranking;
  remember();
  if (!state.ranking) return;
  const key = state.sort.replace("-", ""), sign = key === state.sort ? 1 : -1;
  const sorted = nodes.filter(isShown).sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
  byId("ranking").querySelectorAll("th").forEach((cell, place) => {
    cell.ariaSort = columns()[place].key !== key ? null : sign > 0 ? "ascending" : "descending";
  });
  const body = byId("ranking").querySelector("tbody");
  body.replaceChildren(...sorted.slice(0, rowsShown).map(rankingRow));
  makeOneTabStop(body);
  byId("more").hidden = sorted.length <= rowsShown;
}

function setUpRanking() {
  const heading = ({ title, key, ascending, hint = "" }) => {
    const [first, second] = ascending ? [key, `-${key}`] : [`-${key}`, key];
    const sort = () => ((state.sort = state.sort === first ? second : first), showRanking());
    return element("th", { scope: "col", title: hint }, element("button", { onclick: sort }, title));
  };
  byId("ranking").querySelector("thead tr").replaceChildren(...columns().map(heading));
}

byId("more").onclick = () => ((rowsShown += ROWS_AT_A_TIME), showRanking());
byId("show-map").onclick = () => ((state.ranking = false), showRanking());
byId("show-ranking").onclick = () => ((state.ranking = true), showRanking());
