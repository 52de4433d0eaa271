// Names the row under the pointer in any figure, and redraws the scores for the reader's choice of axes and color.
// The data comes from explorer.py. Users' text only ever goes into the page as text, never as markup.
"use strict";

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#rows").textContent);
const chart = find("#explorer svg");
const tooltip = find("#tooltip");
const acrossMenu = find("#across");
const upMenu = find("#up");
const colorMenu = find("#color");

// Lengths are in pixels.
const POINTER_REACH = 14;
const RING_RADIUS = 8;
const TICK_SPACING = 70;
const TOOLTIP_OFFSET = 10;
const WINDOW_MARGIN = 4;
const NARROWEST_CHART = 240;
const TALLEST_CHART = 560;
const CHART_MARGIN = { left: 62, right: 12, top: 8, bottom: 46 };
const AXIS_STRETCH = 1.1; // This keeps the outermost rows off the axes.
const OUTLINE_POINTS = 72;

// These match the fixed figures.
const MANY_POINTS = 500;
const MOST_FILLED_ELLIPSES = 4;
const COLORS = { ink: "#1c2430", axis: "#566070", zeroLine: "#c4c9d1", gridLine: "#eef0f3" };

// These are Matplotlib's markers as paths of radius 1. Any other marker is a circle.
const MARKERS = {
  "^": "M0-1.2L1.1.9H-1.1Z",
  v: "M0 1.2L1.1-.9H-1.1Z",
  "<": "M-1.2 0L.9 1.1V-1.1Z",
  ">": "M1.2 0L-.9 1.1V-1.1Z",
  s: "M-.9-.9H.9V.9H-.9Z",
  D: "M0-1.25L1.25 0L0 1.25L-1.25 0Z",
  p: "M0-1.1L1.05-.35L.65.9H-.65L-1.05-.35Z",
  h: "M0-1.1L.95-.55V.55L0 1.1L-.95.55V-.55Z",
  P: "M-.4-1.1h.8v.7h.7v.8h-.7v.7h-.8v-.7h-.7v-.8h.7Z",
  X: "M0-.5l.6-.6.5.5-.6.6.6.6-.5.5-.6-.6-.6.6-.5-.5.6-.6-.6-.6.5-.5Z",
  x: "M0-.2l.8-.8.2.2-.8.8.8.8-.2.2-.8-.8-.8.8-.2-.2.8-.8-.8-.8.2-.2Z",
  "*": "M0-1.4L.35-.45H1.35L.55.2L.85 1.15L0 .6L-.85 1.15L-.55.2L-1.35-.45H-.35Z",
};

let chartSpots = []; // where each row is in the chart
let keyboardRow = -1; // the row that the arrow keys have reached

const clamp = (value, low, high) => Math.max(Math.min(value, high), low);

// Drawing the chart

// Add an element to `parent`, and return it.
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? chart.namespaceURI : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function addMarker(parent, level, [x, y], radius) {
  const path = MARKERS[level.marker];
  if (path) add(parent, "path", { d: path, fill: level.color, transform: `translate(${x} ${y}) scale(${radius})` });
  else add(parent, "circle", { cx: x, cy: y, r: radius, fill: level.color });
}

// Return round values between two limits, for an axis of this many pixels.
function tickValues([low, high], pixels) {
  const shortestStep = ((high - low) * TICK_SPACING) / pixels;
  const decade = 10 ** Math.floor(Math.log10(shortestStep));
  const step = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= shortestStep);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function tickText(value) {
  const rounded = Number(value.toPrecision(6));
  const needsExponent = Math.abs(value) >= 1e6 || (value !== 0 && Math.abs(value) < 1e-4);
  return (needsExponent ? rounded.toExponential() : String(rounded)).replace("-", "−");
}

// Return points around the shadow of a group's ellipsoid on components i and j.
// [a 0; b c] is the Cholesky factor of the shadow's 2 × 2 matrix.
function ellipseOutline({ center, root }, i, j) {
  const a = Math.hypot(...root[i]);
  const product = root[i].reduce((sum, value, k) => sum + value * root[j][k], 0);
  const b = a === 0 ? 0 : product / a;
  const c = Math.sqrt(Math.max(Math.hypot(...root[j]) ** 2 - b * b, 0));
  return Array.from({ length: OUTLINE_POINTS }, (_, k) => {
    const angle = (2 * Math.PI * k) / OUTLINE_POINTS;
    return [center[i] + a * Math.cos(angle), center[j] + b * Math.cos(angle) + c * Math.sin(angle)];
  });
}

// Return the lowest and highest value of each axis, for a plot area of this size that holds all the points.
function axisLimits(points, size, sameScale) {
  const extents = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const unitsPerPixel = extents.map(([low, high], axis) => (AXIS_STRETCH * (high - low)) / size[axis]);
  return extents.map(([low, high], axis) => {
    const length = size[axis] * (sameScale ? Math.max(...unitsPerPixel) : unitsPerPixel[axis]);
    return [(low + high - length) / 2, (low + high + length) / 2];
  });
}

function drawAxes([xLimits, yLimits], [width, height], toPixels, [xTitle, yTitle]) {
  const [left, bottom] = toPixels([xLimits[0], yLimits[0]]);
  const addGridLine = (d, value) => add(chart, "path", { d, stroke: value === 0 ? COLORS.zeroLine : COLORS.gridLine });
  for (const value of tickValues(xLimits, width)) {
    const [x] = toPixels([value, 0]);
    addGridLine(`M${x} ${bottom}v${-height}`, value);
    add(chart, "text", { x, y: bottom + 17, "text-anchor": "middle" }, tickText(value));
  }
  for (const value of tickValues(yLimits, height)) {
    const [, y] = toPixels([0, value]);
    addGridLine(`M${left} ${y}h${width}`, value);
    add(chart, "text", { x: left - 7, y: y + 4, "text-anchor": "end" }, tickText(value));
  }
  add(chart, "path", { d: `M${left} ${bottom - height}v${height}h${width}`, stroke: COLORS.axis, fill: "none" });
  const title = { class: "title", "text-anchor": "middle" };
  add(chart, "text", { ...title, x: left + width / 2, y: bottom + 39 }, xTitle);
  add(chart, "text", { ...title, transform: `translate(14 ${bottom - height / 2}) rotate(-90)` }, yTitle);
}

// A gradient has `ends`, and its shades are the levels without a label.
function drawLegend({ name, levels, ends, codes }) {
  const legend = find("#legend");
  legend.replaceChildren();
  if (codes.length > 0) add(legend, "strong", {}, name);
  if (ends) {
    const shades = levels.filter((level) => !level.label).map((level) => level.color);
    const bar = add(legend, "span", {}, ends[0]);
    add(bar, "i", { style: `background: linear-gradient(to right, ${shades})` });
    bar.append(ends[1]);
  }
  for (const level of levels.filter((level) => level.label)) {
    const entry = add(legend, "span");
    addMarker(add(entry, "svg", { width: 14, height: 14, "aria-hidden": true }), level, [7, 7], 5);
    entry.append(level.label);
  }
}

function drawEllipses(coloring, outlines, toPixels) {
  const opacity = outlines.length > MOST_FILLED_ELLIPSES ? 0 : 0.08;
  coloring.ellipses.forEach(({ level }, k) => {
    const { color } = coloring.levels[level];
    add(chart, "polygon", { points: outlines[k].map(toPixels), stroke: color, fill: color, "fill-opacity": opacity });
  });
  find("#ellipses").hidden = outlines.length === 0;
}

function drawRows(coloring, chartHeight) {
  const radius = clamp(chartHeight / 25 / chartSpots.length ** 0.3, 2, 5); // The more rows, the smaller each is.
  const group = add(chart, "g", { class: "rows", "fill-opacity": chartSpots.length > MANY_POINTS ? 0.65 : 0.85 });
  chartSpots.forEach((spot, row) => addMarker(group, coloring.levels[coloring.codes[row] ?? 0], spot, radius));
}

function drawChart() {
  const pair = [acrossMenu.selectedIndex, upMenu.selectedIndex];
  const axes = pair.map((j) => data.axes[j]);
  const titles = axes.map((axis) => axis.title);
  const coloring = data.colorings[colorMenu.selectedIndex];
  const points = data.names.map((_, row) => axes.map((axis) => axis.values[row] * axis.step));
  const outlines = coloring.ellipses.map((ellipsoid) => ellipseOutline(ellipsoid, ...pair));

  const width = Math.max(chart.parentNode.clientWidth, NARROWEST_CHART);
  const height = Math.min(width, TALLEST_CHART);
  const size = [width - CHART_MARGIN.left - CHART_MARGIN.right, height - CHART_MARGIN.top - CHART_MARGIN.bottom];
  const limits = axisLimits([...points, ...outlines.flat()], size, !axes.some((axis) => axis.hasOwnScale));
  const [[xLow, xHigh], [yLow, yHigh]] = limits;
  const toPixels = ([x, y]) => [
    CHART_MARGIN.left + (size[0] * (x - xLow)) / (xHigh - xLow),
    CHART_MARGIN.top + (size[1] * (yHigh - y)) / (yHigh - yLow),
  ];
  chartSpots = points.map(toPixels);

  chart.replaceChildren();
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.setAttribute("aria-label", `Scores on ${titles.join(" and ")}. Color: ${coloring.name}.`);
  drawAxes(limits, size, toPixels, titles);
  drawEllipses(coloring, outlines, toPixels);
  drawRows(coloring, height);
  drawLegend(coloring);
}

// Naming a row

function hideName() {
  tooltip.hidden = true;
  find("#ring")?.remove();
}

// Ring the row at this spot of a figure, and show its name and its group beside it.
function showName(svg, row, [x, y]) {
  hideName();
  const toScreen = svg.getScreenCTM();
  const radius = RING_RADIUS / toScreen.a;
  add(svg, "circle", { id: "ring", cx: x, cy: y, r: radius, fill: "none", stroke: COLORS.ink, "pointer-events": "none" });

  const { levels, codes } = data.colorings[svg === chart ? colorMenu.selectedIndex : data.firstColoring];
  tooltip.textContent = [data.names[row], levels[codes[row]]?.label].filter(Boolean).join("\n");
  tooltip.hidden = false;
  tooltip.style.left = 0; // It must take its full width before it is measured.
  const spot = new DOMPoint(x, y).matrixTransform(toScreen);
  const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - WINDOW_MARGIN;
  tooltip.style.left = `${clamp(spot.x + TOOLTIP_OFFSET, WINDOW_MARGIN, rightmost) + scrollX}px`;
  tooltip.style.top = `${Math.max(spot.y - tooltip.offsetHeight - TOOLTIP_OFFSET, WINDOW_MARGIN) + scrollY}px`;
}

// Name the row nearest to the pointer in a figure. `currentSpots` returns where the rows are, panel after panel.
function followPointer(svg, currentSpots) {
  const nameNearest = (event) => {
    const toScreen = svg.getScreenCTM();
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
    const spots = currentSpots();
    const distances = spots.map(([x, y]) => Math.hypot(x - pointer.x, y - pointer.y) * toScreen.a);
    const nearest = distances.reduce((best, distance, i) => (distance < distances[best] ? i : best), 0);
    if (distances[nearest] < POINTER_REACH) showName(svg, nearest % data.names.length, spots[nearest]);
    else hideName();
  };
  svg.addEventListener("pointermove", nameNearest);
  svg.addEventListener("pointerdown", nameNearest);
  svg.addEventListener("pointerleave", (event) => {
    // A finger leaves as soon as it is lifted, when the name has not yet been read.
    if (event.pointerType !== "touch") hideName();
  });
}

function followArrowKeys(event) {
  if (event.key === "ArrowRight") keyboardRow = (keyboardRow + 1) % chartSpots.length;
  else if (event.key === "ArrowLeft") keyboardRow = (keyboardRow > 0 ? keyboardRow : chartSpots.length) - 1;
  else return;
  event.preventDefault();
  showName(chart, keyboardRow, chartSpots[keyboardRow]);
}

// The controls

// Redraw after a change of one axis. Choosing the other axis's component swaps the two.
function changeAxis(menu, otherMenu) {
  if (menu.selectedIndex === otherMenu.selectedIndex) otherMenu.selectedIndex = Number(menu.dataset.previous);
  for (const each of [menu, otherMenu]) each.dataset.previous = each.selectedIndex;
  drawChart();
}

function start() {
  for (const menu of [acrossMenu, upMenu]) data.axes.forEach((axis) => menu.add(new Option(axis.title)));
  data.colorings.forEach((coloring) => colorMenu.add(new Option(coloring.name)));
  upMenu.selectedIndex = 1;
  colorMenu.selectedIndex = data.firstColoring;
  find("#explorer").hidden = false;
  changeAxis(acrossMenu, upMenu);

  acrossMenu.addEventListener("change", () => changeAxis(acrossMenu, upMenu));
  upMenu.addEventListener("change", () => changeAxis(upMenu, acrossMenu));
  colorMenu.addEventListener("change", drawChart);
  addEventListener("resize", drawChart);
  chart.addEventListener("keydown", followArrowKeys);
  chart.addEventListener("blur", hideName);

  followPointer(chart, () => chartSpots);
  for (const figure of document.querySelectorAll("[data-spots]")) {
    const spots = JSON.parse(figure.dataset.spots).flat();
    followPointer(figure.querySelector("svg"), () => spots);
  }
}

start();
