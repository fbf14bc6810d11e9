// The data, what the reader has chosen, and the drawing of the map.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function records(columns) {
  const names = Object.keys(columns);
  return Array.from(columns[names[0]], (_, row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
}

const nodes = records(data.nodes);
const links = records(data.links).map((link) => ({ ...link, first: nodes[link.first], second: nodes[link.second] }));
for (const node of nodes) {
  node.y = -node.y;
  node.mark = data.legend[node.entry];
  node.neighbours = new Set([node, ...node.neighbours.map((row) => nodes[row])]);
}
for (const node of nodes) {
  const listed = (pairs) => (pairs || []).map(([end, weight]) => ({ end: typeof end === "number" ? nodes[end] : { id: end }, weight }));
  node.links_in = listed(node.links_in);
  node.links_out = listed(node.links_out);
  for (const { end } of [...node.links_in, ...node.links_out]) if (end.mark) node.neighbours.add(end);
}

const state = { entries: new Set(), layer: Infinity, selected: null, hovered: null };
const isShown = (node) => (!state.entries.size || state.entries.has(node.entry)) && !(node.layer > state.layer);

const INK = "#1c2128";
const MAX_LABELS = 150;
const canvas = d3.select("#map");
const context = canvas.node().getContext("2d");
const fontFamily = getComputedStyle(document.body).fontFamily;
const view = { width: 0, height: 0, fittedScale: 1, transform: d3.zoomIdentity, moved: false, pending: false };
const zoom = d3.zoom().clickDistance(4).on("zoom", () => {
  view.transform = d3.event.transform;
  view.moved = view.moved || Boolean(d3.event.sourceEvent);
  redraw();
});

// Marks grow more slowly than distances do, so that zooming in makes room for names.
const markScale = () => view.fittedScale * (view.transform.k / view.fittedScale) ** (view.transform.k > view.fittedScale ? 0.4 : 1);
const onScreen = (node) => view.transform.apply([node.x, node.y]);

function redraw() {
  if (view.pending) return;
  view.pending = true;
  requestAnimationFrame(() => {
    view.pending = false;
    const shown = nodes.filter(isShown);
    const focus = shown.find((node) => node === state.selected);
    const labels = placeLabels(focus ? [...focus.neighbours].filter(isShown) : shown, focus);
    const named = new Set(labels.map((label) => label.node));
    context.clearRect(0, 0, view.width, view.height);
    drawLinks(focus);
    for (const node of shown) drawNode(node, named.has(node) ? 1 : focus && !focus.neighbours.has(node) ? 0.2 : 0.72);
    drawLabels(labels);
  });
}

function drawArc(first, second, colour, width, opacity) {
  const [x1, y1] = onScreen(first), [x2, y2] = onScreen(second);
  if (Math.max(x1, x2) < 0 || Math.min(x1, x2) > view.width || Math.max(y1, y2) < 0 || Math.min(y1, y2) > view.height) return;
  Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  context.beginPath();
  context.moveTo(x1, y1);
  context.quadraticCurveTo((x1 + x2) / 2 + 0.1 * (y2 - y1), (y1 + y2) / 2 - 0.1 * (x2 - x1), x2, y2);
  context.stroke();
}

function drawLinks(focus) {
  if (focus) {
    for (const node of focus.neighbours) if (isShown(node)) drawArc(focus, node, node.mark.colour, 0.8, 0.3);
    const heaviest = d3.max([...focus.links_in, ...focus.links_out], (link) => link.weight);
    for (const { end, weight } of [...focus.links_in, ...focus.links_out]) {
      if (end.mark && isShown(end)) drawArc(focus, end, end.mark.colour, 0.5 + 3 * Math.sqrt(weight / heaviest), 0.5);
    }
    return;
  }
  for (const { first, second, entry, width, opacity } of links) {
    if (!isShown(first) || !isShown(second)) continue;
    // Lines that cross add up here, as they do not in the figure, so faint ones are made fainter still.
    drawArc(first, second, entry < 0 ? "#8c959f" : first.mark.colour, width, opacity ** 1.25);
  }
}

function drawNode(node, strength) {
  const paled = (colour) => d3.interpolateRgb("#fff", colour)(strength);
  const [x, y] = onScreen(node);
  const radius = node.radius * markScale();
  const shape = node.mark.shape, colour = paled(node.mark.colour);
  const outlined = node.seed || node === state.selected || node === state.hovered;
  context.beginPath();
  if (shape === "circle") context.arc(x, y, radius, 0, 2 * Math.PI);
  else {
    for (const corner of [0, 1, 2, 3]) {
      const angle = ((corner + (shape === "square" ? 0.5 : 0)) * Math.PI) / 2;
      context.lineTo(x + 1.15 * radius * Math.cos(angle), y + 1.15 * radius * Math.sin(angle));
    }
  }
  context.closePath();
  Object.assign(context, {
    globalAlpha: strength < 0.5 ? 0.7 : 1,
    fillStyle: node.unread ? "#fff" : colour,
    strokeStyle: outlined ? paled(INK) : node.unread ? colour : "#fff",
    lineWidth: outlined ? 2.5 : node.unread ? 2 : 0.6,
  });
  context.fill();
  context.stroke();
}

const widths = new Map();
function textWidth(text, weight) {
  const key = weight + text;
  if (!widths.has(key)) {
    context.font = `${weight} 100px ${fontFamily}`;
    widths.set(key, context.measureText(text).width / 100);
  }
  return widths.get(key);
}

// Headings first, then nodes in order of importance. A label that would touch another is left out.
function placeLabels(candidates, focus) {
  const labels = [], taken = [];
  const touches = (a) => taken.some((b) => Math.abs(a.x - b.x) * 2 < a.width + b.width && Math.abs(a.y - b.y) * 2 < a.height + b.height);
  const inView = (box) => Math.abs(2 * box.x - view.width) + box.width < view.width && Math.abs(2 * box.y - view.height) + box.height < view.height;
  const discs = candidates.map((node) => [...onScreen(node), node.radius * markScale()]);
  const overlap = (offset, size, radius) => Math.max(0, Math.min(size / 2, offset + radius) - Math.max(-size / 2, offset - radius));
  const inkUnder = (box) => d3.sum(discs, ([x, y, radius]) => overlap(x - box.x, box.width, radius) * overlap(y - box.y, box.height, radius));
  const place = (boxes) => {
    const free = boxes.filter((box) => inView(box) && !touches(box));
    const box = free[d3.scan(free.map(inkUnder))];
    if (box) labels.push(box), taken.push(box);
    return box;
  };
  const present = new Set(candidates.map((node) => node.entry));
  for (const { text, x, y, entry } of focus ? [] : data.headings) {
    if (!present.has(entry)) continue;
    const [left, top] = view.transform.apply([x, -y]);
    const width = 13 * textWidth(text, 700) + 16;
    const box = { text, y: top, width, height: 24, size: 13, weight: 700, colour: data.legend[entry].colour };
    place([0, 0.25, -0.25].map((shift) => ({ ...box, x: left + shift * width })));
  }
  const largest = d3.max(nodes, (node) => node.radius);
  let room = 0.12 * view.width * view.height;
  for (const node of candidates) {
    if (room > 0 && labels.length < MAX_LABELS) labelNode(node);
  }
  // The node under the pointer is always named, and hides only the labels in its way.
  if (state.hovered && isShown(state.hovered) && !labels.some((label) => label.node === state.hovered)) {
    taken.length = 0;
    const earlier = labels.splice(0);
    labelNode(state.hovered);
    labels.push(...earlier.filter((label) => !touches(label)));
  }
  return labels;

  function labelNode(node) {
    const [x, y] = onScreen(node), radius = node.radius * markScale();
    const point = { x, y, width: 0, height: 0 };
    if (!inView(point) || touches(point)) return;
    const size = 11 + Math.round((3 * node.radius) / largest), weight = node === focus ? 700 : 400;
    const box = { node, text: node.label, size, weight, width: size * textWidth(node.label, weight) + 6, height: size * 1.4 + 2 };
    const aside = radius + box.width / 2, above = radius + box.height / 2;
    const spots = [[x + aside, y], [x - aside, y], [x, y - above], [x, y + above]];
    for (const shift of [1, -1]) spots.push([x + shift * (box.width / 2 - radius), y - above]);
    if (!place(spots.map(([x, y]) => ({ ...box, x, y })))) return;
    taken.push({ x, y, width: 1.7 * radius, height: 1.7 * radius });
    room -= box.width * box.height;
  }
}

function drawLabels(labels) {
  const layer = d3.select("#labels");
  layer.selectAll("g").remove();
  const groups = layer.selectAll("g").data(labels).enter().append("g")
    .attr("class", (label) => (label.colour ? "heading" : "node"))
    .attr("transform", (label) => `translate(${label.x},${label.y})`);
  groups.filter(".heading").append("rect")
    .attr("x", (label) => -label.width / 2).attr("y", -11).attr("width", (label) => label.width).attr("height", 22)
    .attr("rx", 6).attr("stroke", (label) => label.colour);
  groups.append("text").text((label) => label.text)
    .attr("font-size", (label) => label.size).attr("font-weight", (label) => label.weight);
}

function nodeAt([x, y]) {
  const gap = (node) => Math.hypot(onScreen(node)[0] - x, onScreen(node)[1] - y) - node.radius * markScale();
  const shown = nodes.filter(isShown);
  const nearest = shown[d3.scan(shown.map(gap))];
  return nearest && gap(nearest) < 5 ? nearest : null;
}

function transformTo(x, y, scale) {
  return d3.zoomIdentity.translate(view.width / 2, view.height / 2).scale(scale).translate(-x, -y);
}

function fit() {
  const [left, bottom, right, top] = data.frame;
  view.moved = false;
  canvas.call(zoom.transform, transformTo((left + right) / 2, -(bottom + top) / 2, view.fittedScale));
}

function bringIntoView(node) {
  const [x, y] = onScreen(node);
  if (x > 0 && x < view.width && y > 0 && y < view.height) return;
  view.moved = true;
  canvas.call(zoom.transform, transformTo(node.x, node.y, Math.max(view.transform.k, view.fittedScale)));
}

function resize() {
  const { clientWidth: width, clientHeight: height } = canvas.node();
  if (!width || !height) return;
  const [left, bottom, right, top] = data.frame;
  Object.assign(view, { width, height, fittedScale: Math.min(width / (right - left), height / (top - bottom)) });
  canvas.attr("width", width * devicePixelRatio).attr("height", height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  zoom.scaleExtent([view.fittedScale / 2, view.fittedScale * 40]);
  if (view.moved) redraw();
  else fit();
}

canvas.call(zoom).on("mousemove mouseleave", function () {
  const hovered = d3.event.type === "mousemove" ? nodeAt(d3.mouse(this)) : null;
  if (hovered === state.hovered) return;
  state.hovered = hovered;
  canvas.style("cursor", hovered ? "pointer" : null).attr("title", hovered && (hovered.title || hovered.id));
  redraw();
});
d3.select("#zoom-in").on("click", () => canvas.call(zoom.scaleBy, 1.6));
d3.select("#zoom-out").on("click", () => canvas.call(zoom.scaleBy, 1 / 1.6));
d3.select("#zoom-fit").on("click", fit);
new ResizeObserver(resize).observe(canvas.node());
resize();
