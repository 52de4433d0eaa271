// Names a row under the pointer in any figure, and redraws the scores for the reader's choice of axes and color.
// Users' text only ever goes into the page as textContent.
"use strict";
const $ = (selector) => document.querySelector(selector);
const rows = JSON.parse($("#rows").textContent);
const [chart, tooltip, across, up, color] = ["#explorer svg", "#tooltip", "#across", "#up", "#color"].map($);
const REACH = 14; // pixels from the pointer to a row
const EDGE = { left: 62, right: 12, top: 8, bottom: 46 };
// Matplotlib's markers, with radius 1.
const MARKERS = {
  "^": "M0-1.2L1.1.9H-1.1Z", v: "M0 1.2L1.1-.9H-1.1Z", "<": "M-1.2 0L.9 1.1V-1.1Z", ">": "M1.2 0L-.9 1.1V-1.1Z",
  s: "M-.9-.9H.9V.9H-.9Z", D: "M0-1.25L1.25 0L0 1.25L-1.25 0Z", p: "M0-1.1L1.05-.35L.65.9H-.65L-1.05-.35Z",
  h: "M0-1.1L.95-.55V.55L0 1.1L-.95.55V-.55Z", P: "M-.4-1.1h.8v.7h.7v.8h-.7v.7h-.8v-.7h-.7v-.8h.7Z",
  X: "M0-.5l.6-.6.5.5-.6.6.6.6-.5.5-.6-.6-.6.6-.5-.5.6-.6-.6-.6.5-.5Z",
  x: "M0-.2l.8-.8.2.2-.8.8.8.8-.2.2-.8-.8-.8.8-.2-.2.8-.8-.8-.8.2-.2Z",
  "*": "M0-1.4L.35-.45H1.35L.55.2L.85 1.15L0 .6L-.85 1.15L-.55.2L-1.35-.45H-.35Z",
};
let spots = []; // where the rows are in the chart

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? chart.namespaceURI : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function mark(parent, level, [x, y], radius) {
  const d = MARKERS[level.marker], fill = level.color;
  if (d) add(parent, "path", { d, fill, transform: `translate(${x} ${y}) scale(${radius})` });
  else add(parent, "circle", { cx: x, cy: y, r: radius, fill });
}

function ticks(low, high, pixels) {
  const rough = ((high - low) * 70) / pixels, decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function written(value) {
  const size = Math.abs(value), rounded = Number(value.toPrecision(6));
  return (size >= 1e6 || (size && size < 1e-4) ? rounded.toExponential() : String(rounded)).replace("-", "−");
}

// The shadow of a group's ellipsoid on components i and j, by the Cholesky factor of its 2 × 2 matrix.
function outline({ center, root }, i, j) {
  const a = Math.hypot(...root[i]);
  const b = root[i].reduce((sum, value, k) => sum + (value / (a || 1)) * root[j][k], 0);
  const c = Math.sqrt(Math.max(Math.hypot(...root[j]) ** 2 - b * b, 0));
  return Array.from({ length: 72 }, (_, k) => {
    const cos = Math.cos((k * Math.PI) / 36), sin = Math.sin((k * Math.PI) / 36);
    return [center[i] + a * cos, center[j] + b * cos + c * sin];
  });
}

// For each axis, the values at its two ends. Two components get the same scale.
function limits(points, sides, equal) {
  const ends = [0, 1].map((k) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[k]))));
  const units = ends.map(([low, high], k) => (1.1 * (high - low)) / sides[k]);
  return ends.map(([low, high], k) => {
    const half = (sides[k] * (equal ? Math.max(...units) : units[k])) / 2;
    return [(low + high) / 2 - half, (low + high) / 2 + half];
  });
}

function drawAxes([xs, ys], [width, height], place, titles) {
  const [left, bottom] = place([xs[0], ys[0]]);
  const rule = (d, value) => add(chart, "path", { d, stroke: value ? "#eef0f3" : "#c4c9d1" });
  for (const value of ticks(...xs, width)) {
    const [x] = place([value, 0]);
    rule(`M${x} ${bottom}v${-height}`, value);
    add(chart, "text", { x, y: bottom + 17, "text-anchor": "middle" }, written(value));
  }
  for (const value of ticks(...ys, height)) {
    const [, y] = place([0, value]);
    rule(`M${left} ${y}h${width}`, value);
    add(chart, "text", { x: left - 7, y: y + 4, "text-anchor": "end" }, written(value));
  }
  add(chart, "path", { d: `M${left} ${bottom - height}v${height}h${width}`, stroke: "#566070", fill: "none" });
  const title = { class: "title", "text-anchor": "middle" };
  add(chart, "text", { ...title, x: left + width / 2, y: bottom + 39 }, titles[0]);
  add(chart, "text", { ...title, transform: `translate(14 ${bottom - height / 2}) rotate(-90)` }, titles[1]);
}

function drawLegend({ name, levels, ends, codes }) {
  const legend = $("#legend");
  legend.replaceChildren();
  if (codes.length) add(legend, "strong", {}, name);
  if (ends) {
    const bar = add(legend, "span", {}, ends[0]), shades = levels.filter((level) => !level.label);
    add(bar, "i", { style: `background: linear-gradient(to right, ${shades.map((level) => level.color)})` });
    bar.append(ends[1]);
  }
  for (const level of levels.filter((level) => level.label)) {
    const entry = add(legend, "span");
    mark(add(entry, "svg", { width: 14, height: 14, "aria-hidden": true }), level, [7, 7], 5);
    entry.append(level.label);
  }
}

function draw() {
  const pair = [across.selectedIndex, up.selectedIndex], axes = pair.map((j) => rows.axes[j]);
  const coloring = rows.colorings[color.selectedIndex], titles = axes.map((axis) => axis.title);
  const points = rows.names.map((_, i) => axes.map((axis) => axis.values[i] * axis.step));
  const outlines = coloring.ellipses.map((ellipsoid) => outline(ellipsoid, ...pair));

  const width = Math.max(chart.parentNode.clientWidth, 240), height = Math.min(width, 560);
  const sides = [width - EDGE.left - EDGE.right, height - EDGE.top - EDGE.bottom];
  const [xs, ys] = limits([...points, ...outlines.flat()], sides, !axes.some((axis) => axis.unrelated));
  const place = ([x, y]) => [
    EDGE.left + (sides[0] * (x - xs[0])) / (xs[1] - xs[0]),
    EDGE.top + (sides[1] * (ys[1] - y)) / (ys[1] - ys[0]),
  ];

  chart.replaceChildren();
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.setAttribute("aria-label", `Scores on ${titles.join(" and ")}. Color: ${coloring.name}.`);
  drawAxes([xs, ys], sides, place, titles);
  coloring.ellipses.forEach(({ level }, k) => {
    const tint = coloring.levels[level].color, opacity = outlines.length > 4 ? 0 : 0.08;
    add(chart, "polygon", { points: outlines[k].map(place), stroke: tint, fill: tint, "fill-opacity": opacity });
  });
  const radius = Math.max(Math.min(height / 25 / points.length ** 0.3, 5), 2);
  const marks = add(chart, "g", { class: "rows", "fill-opacity": points.length > 500 ? 0.65 : 0.85 });
  spots = points.map(place);
  spots.forEach((spot, i) => mark(marks, coloring.levels[coloring.codes[i] ?? 0], spot, radius));
  drawLegend(coloring);
  $("#ellipses").hidden = !outlines.length;
}

function forget() {
  tooltip.hidden = true;
  $("#ring")?.remove();
}

function point(svg, row, [x, y]) {
  forget();
  const { levels, codes } = rows.colorings[svg === chart ? color.selectedIndex : rows.first];
  const matrix = svg.getScreenCTM(), at = new DOMPoint(x, y).matrixTransform(matrix);
  add(svg, "circle", { id: "ring", cx: x, cy: y, r: 8 / matrix.a, fill: "none", stroke: "#1c2430", "pointer-events": "none" });
  tooltip.textContent = [rows.names[row], levels[codes[row]]?.label].filter(Boolean).join("\n");
  tooltip.hidden = false;
  tooltip.style.left = 0; // so that it takes its full width before it is measured
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
  tooltip.style.left = `${Math.max(Math.min(at.x + 10, room), 4) + scrollX}px`;
  tooltip.style.top = `${Math.max(at.y - tooltip.offsetHeight - 10, 4) + scrollY}px`;
}

// `everywhere` gives the rows' places, panel after panel.
function watch(svg, everywhere) {
  const look = (event) => {
    const matrix = svg.getScreenCTM(), places = everywhere();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix.inverse());
    const distances = places.map(([x, y]) => Math.hypot(x - at.x, y - at.y) * matrix.a);
    const nearest = distances.reduce((best, distance, i) => (distance < distances[best] ? i : best), 0);
    if (distances[nearest] < REACH) point(svg, nearest % rows.names.length, places[nearest]);
    else forget();
  };
  svg.addEventListener("pointermove", look);
  svg.addEventListener("pointerdown", look);
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || forget());
}

// Choosing the other axis's component swaps the two.
function choose(menu, other) {
  if (menu.selectedIndex === other.selectedIndex) other.selectedIndex = Number(menu.dataset.before);
  for (const each of [menu, other]) each.dataset.before = each.selectedIndex;
  draw();
}

for (const menu of [across, up]) rows.axes.forEach((axis) => menu.add(new Option(axis.title)));
rows.colorings.forEach((coloring) => color.add(new Option(coloring.name)));
up.selectedIndex = 1;
color.selectedIndex = rows.first;
$("#explorer").hidden = false;
choose(across, up);

across.addEventListener("change", () => choose(across, up));
up.addEventListener("change", () => choose(up, across));
color.addEventListener("change", draw);
addEventListener("resize", draw);

let current = -1;
chart.addEventListener("blur", forget);
chart.addEventListener("keydown", (event) => {
  const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!move) return;
  event.preventDefault();
  current = (Math.max(current + move, -1) + spots.length) % spots.length;
  point(chart, current, spots[current]);
});

watch(chart, () => spots);
for (const figure of document.querySelectorAll("[data-spots]")) {
  const places = JSON.parse(figure.dataset.spots).flat();
  watch(figure.querySelector("svg"), () => places);
}
