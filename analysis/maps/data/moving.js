// Panning and zooming by mouse, touch and keyboard, and finding the node under the pointer.
"use strict";

// The middle and the scale at which a part of the map, given by its edges, fills the canvas.
function framing([left, top, right, bottom]) {
  const scale = Math.min(view.width / (right - left), view.height / (bottom - top));
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
}

// Fits the nodes that the filters show.
function fit() {
  const [left, bottom, right, top] = data.frame;
  const whole = framing([left, -top, right, -bottom]), shown = nodes.filter(isShown);
  const xs = shown.map((node) => node.x), ys = shown.map((node) => node.y);
  const part = framing([Math.min(...xs) - 110, Math.min(...ys) - 70, Math.max(...xs) + 110, Math.max(...ys) + 70]);
  Object.assign(view, shown.length < nodes.length ? part : whole, { moved: false });
  redraw();
}

function resize() {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!data || !width || !height) return;
  const [left, bottom, right, top] = data.frame;
  Object.assign(view, { width, height, fittedScale: Math.min(width / (right - left), height / (top - bottom)) });
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  if (view.moved) redraw();
  else fit();
}

function pan(across, down) {
  Object.assign(view, { x: view.x - across / view.scale, y: view.y - down / view.scale, moved: true });
  redraw();
}

// The point of the canvas at `x` and `y` stays where it is.
function zoom(factor, x = view.width / 2, y = view.height / 2) {
  pan(view.width / 2 - x, view.height / 2 - y);
  view.scale = Math.min(Math.max(view.scale * factor, view.fittedScale / 2), view.fittedScale * 40);
  pan(x - view.width / 2, y - view.height / 2);
}

function bringIntoView(node) {
  let height = view.height;
  // On a phone the details cover the lower part of the screen.
  if (getComputedStyle(byId("details")).position === "fixed") {
    canvas.scrollIntoView();
    height = Math.min(height, byId("details").getBoundingClientRect().top - canvas.getBoundingClientRect().top);
  }
  const [x, y] = onScreen(node);
  if (x < 0 || x > view.width || y < 0 || y > height) pan(view.width / 2 - x, height / 2 - y);
}

function nodeAt(x, y, reach) {
  const gap = (node) => Math.hypot(onScreen(node)[0] - x, onScreen(node)[1] - y) - node.radius * markScale();
  const nearest = lowest(nodes.filter(isShown), gap);
  return nearest && gap(nearest) < reach ? nearest : null;
}

// The two ends of the drawn link that passes nearest to a point, if any is within reach.
function linkAt(x, y, reach) {
  const gap = ({ first, second }) => {
    const points = curve(first, second), [[x1, y1], , [x2, y2]] = points;
    // An arc bends only sideways, so its nearest point lies about as far along as that of a straight line.
    const share = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2 || 1);
    const [nearX, nearY] = along(points, Math.min(Math.max(share, 0), 1));
    return Math.hypot(nearX - x, nearY - y);
  };
  const nearest = lowest(drawnArcs, gap);
  return nearest && gap(nearest) < reach ? [nearest.first, nearest.second] : null;
}

function hover(node) {
  if (node === state.hovered) return;
  state.hovered = node;
  canvas.style.cursor = node ? "pointer" : "";
  canvas.title = node ? node.title || node.id : "";
  redraw();
}

// One pointer drags the map, and two pinch it. A press that has hardly travelled is a click.
const pressed = new Map();
let travelled = 0;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
  travelled = 0;
};
canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
  if (!pressed.has(pointerId)) return hover(nodeAt(x, y, 5));
  const [lastX, lastY] = pressed.get(pointerId);
  const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
  pressed.set(pointerId, [x, y]);
  travelled += Math.hypot(x - lastX, y - lastY);
  if (other) zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(lastX - other[0], lastY - other[1]) || 1), ...other);
  else pan(x - lastX, y - lastY);
};
canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
canvas.onpointerleave = () => hover(null);
canvas.onclick = ({ offsetX: x, offsetY: y, pointerType }) => {
  if (travelled >= 5) return;
  const node = nodeAt(x, y, pointerType === "touch" ? 16 : 5);
  select(node, node ? null : linkAt(x, y, pointerType === "touch" ? 8 : 3));
};
canvas.ondblclick = (event) => zoom(2, event.offsetX, event.offsetY);
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  // Some browsers count in lines, and a pinch on a touchpad comes as a small turn with Ctrl held.
  zoom(2 ** (-event.deltaY * (event.deltaMode ? 0.05 : 0.002) * (event.ctrlKey ? 5 : 1)), event.offsetX, event.offsetY);
}, { passive: false });

const KEYS = {
  ArrowLeft: () => pan(60, 0),
  ArrowRight: () => pan(-60, 0),
  ArrowUp: () => pan(0, 60),
  ArrowDown: () => pan(0, -60),
  "+": () => zoom(1.6),
  "=": () => zoom(1.6),
  "-": () => zoom(1 / 1.6),
  0: fit,
  Enter: () => goTo(nodeAt(view.width / 2, view.height / 2, Infinity)),
};
canvas.onkeydown = (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("zoom-in").onclick = KEYS["+"];
byId("zoom-out").onclick = KEYS["-"];
byId("zoom-fit").onclick = fit;
new ResizeObserver(resize).observe(canvas);
