// Draws the links and nodes on a canvas, and the labels over it.
"use strict";

const INK = "#1c2128";
const MAX_LABELS = 150;
const canvas = byId("map");
const context = canvas.getContext("2d");
const fontFamily = getComputedStyle(canvas).fontFamily;

// Marks grow more slowly than distances do, so that zooming in makes room for names.
const markScale = () => view.fittedScale * (view.scale / view.fittedScale) ** (view.scale > view.fittedScale ? 0.4 : 1);
const onScreen = ({ x, y }) => [(x - view.x) * view.scale + view.width / 2, (y - view.y) * view.scale + view.height / 2];

let drawingIsDue = false, drawnArcs = [];
function redraw() {
  remember();
  if (drawingIsDue) return;
  drawingIsDue = true;
  requestAnimationFrame(() => {
    drawingIsDue = false;
    const shown = nodes.filter(isShown);
    const focus = shown.find((node) => node === state.selected);
    const first = focus ? [focus] : (state.link ?? []);
    const labels = placeLabels([...first, ...shown.filter((node) => !first.includes(node) && (!focus || focus.neighbours.has(node)))], focus);
    const labelled = new Set(labels.map((label) => label.node));
    context.clearRect(0, 0, view.width, view.height);
    drawnArcs = arcsToDraw(focus);
    drawnArcs.forEach(drawArc);
    for (const node of shown) drawNode(node, labelled.has(node) ? 1 : focus && !focus.neighbours.has(node) ? 0.2 : 0.72);
    byId("labels").replaceChildren(...labels.map(drawLabel));
  });
}

// The start, control point and end of the arc between two nodes.
function curve(first, second) {
  const [x1, y1] = onScreen(first), [x2, y2] = onScreen(second);
  return [[x1, y1], [(x1 + x2) / 2 + 0.1 * (y2 - y1), (y1 + y2) / 2 - 0.1 * (x2 - x1)], [x2, y2]];
}

const along = ([start, control, end], share) => [0, 1].map((axis) => (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * control[axis] + share ** 2 * end[axis]);

function drawArc({ first, second, to_first, to_second, colour, width, opacity }) {
  const points = curve(first, second), [[x1, y1], control, [x2, y2]] = points;
  if (Math.max(x1, x2) < 0 || Math.min(x1, x2) > view.width || Math.max(y1, y2) < 0 || Math.min(y1, y2) > view.height) return;
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: width, globalAlpha: opacity });
  context.beginPath();
  context.moveTo(x1, y1);
  context.quadraticCurveTo(...control, x2, y2);
  context.stroke();
  context.globalAlpha = Math.min(1, 1.7 * opacity);
  if (to_first) drawArrowhead(points, first, width);
  if (to_second) drawArrowhead(points.toReversed(), second, width);
}

// It points at the rim of the node at which the curve starts.
function drawArrowhead(points, node, width) {
  const length = Math.hypot(points[2][0] - points[0][0], points[2][1] - points[0][1]), rim = node.radius * markScale() + 0.5;
  const [[x, y], [baseX, baseY]] = [rim, rim + 4.5 + 2.5 * width].map((distance) => along(points, Math.min(1, distance / length)));
  context.beginPath();
  context.moveTo(x, y);
  for (const side of [0.38, -0.38]) context.lineTo(baseX + side * (y - baseY), baseY - side * (x - baseX));
  context.fill();
}

const weightOf = (source, target) => source.linksOut.find(({ end }) => end === target)?.weight ?? 0;

// The nodes are in the order of the figure's arcs, so that a link always bends the same way.
function arcBetween(ends, look) {
  const [first, second] = ends.toSorted((a, b) => nodes.indexOf(a) - nodes.indexOf(b));
  const points = (source, target) => data.directed && weightOf(source, target) > 0;
  return { first, second, to_first: points(second, first), to_second: points(first, second), ...look };
}

function arcsToDraw(focus) {
  if (focus) {
    const links = [...focus.linksIn, ...focus.linksOut].filter(({ end }) => end.mark && isShown(end));
    const heaviest = Math.max(...links.map((link) => link.weight));
    const thickest = links.length > 40 ? 1.2 : 3;
    return links.map(({ end, weight }) => arcBetween([focus, end], { colour: end.mark.colour, width: 0.4 + thickest * Math.sqrt(weight / heaviest), opacity: 0.45 }));
  }
  const shown = arcs.filter(({ first, second }) => isShown(first) && isShown(second));
  // Lines that cross add up here, as they do not in the figure, so faint ones are made fainter still.
  const drawn = shown.map((arc) => ({ ...arc, colour: arc.entry < 0 ? "#8c959f" : arc.first.mark.colour, opacity: arc.opacity ** 1.25 }));
  return state.link?.every(isShown) ? [...drawn, arcBetween(state.link, { colour: INK, width: 2.5, opacity: 1 })] : drawn;
}

function paled(colour, strength) {
  const parts = [1, 3, 5].map((place) => 255 - strength * (255 - parseInt(colour.slice(place, place + 2), 16)));
  return `rgb(${parts.map(Math.round)})`;
}

function drawNode(node, strength) {
  const [x, y] = onScreen(node);
  const radius = node.radius * markScale();
  const shape = node.mark.shape, colour = paled(node.mark.colour, strength);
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
    strokeStyle: outlined ? paled(INK, strength) : node.unread ? colour : "#fff",
    lineWidth: Math.min(outlined ? 2.5 : node.unread ? 2 : 0.6, radius / 2),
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
  const inkUnder = (box) => discs.reduce((sum, [x, y, radius]) => sum + overlap(x - box.x, box.width, radius) * overlap(y - box.y, box.height, radius), 0);
  const place = (boxes) => {
    const box = lowest(boxes.filter((box) => inView(box) && !touches(box)), inkUnder);
    if (box) labels.push(box), taken.push(box);
    return box;
  };
  const present = new Set(candidates.map((node) => node.community));
  const narrow = view.width < 600;
  for (const heading of focus ? [] : data.headings) {
    if (!present.has(heading.community)) continue;
    const [x, y] = onScreen({ x: heading.x, y: -heading.y });
    const text = narrow ? heading.short : heading.text, size = narrow ? 11 : 13;
    const width = size * textWidth(text, 700) + 16;
    const box = { text, y, width, height: size + 11, size, weight: 700, colour: heading.colour };
    place([0, 0.25, -0.25, 0.5, -0.5].map((shift) => ({ ...box, x: x + shift * width })));
  }
  const largest = Math.max(...nodes.map((node) => node.radius));
  let room = (narrow ? 0.07 : 0.12) * view.width * view.height;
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
    const size = 11 + Math.round(((narrow ? 1 : 3) * node.radius) / largest), weight = node === focus ? 700 : 400;
    const box = { node, text: node.label, size, weight, width: size * textWidth(node.label, weight) + 6, height: size * 1.4 + 2 };
    const aside = radius + box.width / 2, above = radius + box.height / 2;
    const spots = [[x + aside, y], [x - aside, y], [x, y - above], [x, y + above]];
    for (const shift of [1, -1]) spots.push([x + shift * (box.width / 2 - radius), y - above]);
    if (!place(spots.map(([x, y]) => ({ ...box, x, y })))) return;
    taken.push({ x, y, width: 1.7 * radius, height: 1.7 * radius });
    room -= box.width * box.height;
  }
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function drawLabel({ x, y, text, size, weight, width, height, colour }) {
  const frame = { x: -width / 2, y: 1 - height / 2, width, height: height - 2, rx: 6, stroke: colour };
  return svgElement(
    "g",
    { class: colour ? "heading" : "node", transform: `translate(${x},${y})` },
    colour ? svgElement("rect", frame) : "",
    svgElement("text", { "font-size": size, "font-weight": weight }, text),
  );
}
