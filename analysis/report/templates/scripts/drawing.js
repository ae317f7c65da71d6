// What the report's scripts share. Python counts everything, and they only average and draw.
// Names and notes are users' text, so they enter the page as text or attributes, never as HTML.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("page-data").textContent);
const ratsByName = new Map(data.rats.map((rat) => [rat.name, rat]));
const distinct = (values) => [...new Set(values)];
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const colourOf = (number) => data.colours[number % data.colours.length];
const hasGroups = data.groups.length > 1;
const SVG = "http://www.w3.org/2000/svg";

function add(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent.namespaceURI === SVG;
  const child = inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

const stroke = (svg, points, colour, more = {}) =>
  add(svg, "polyline", { points: points.join(" "), fill: "none", stroke: colour, ...more });
const label = (svg, [x, y], text, anchor = "middle", more = {}) =>
  add(svg, "text", { x, y, "text-anchor": anchor, ...more }, text);

// Empties a picture and gives it a size in the screen's pixels, so that its text is never scaled.
function blank(svg, width, height) {
  svg.replaceChildren();
  svg.classList.add("scripted");
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) {
    svg.setAttribute(name, value);
  }
  if (data.simulated) label(svg, [width - 2, height - 3], "SIMULATED", "end", { class: "mark" });
  return svg;
}

const ratTitle = (name) => `${capitalised(data.words.animal)} ${name}`;

function addKeyEntry(parent, name, draw) {
  const entry = add(parent, "span");
  draw(add(entry, "svg", { viewBox: "-10 -10 20 20", "aria-hidden": "true" }));
  entry.append(name);
}
const swatch = (fill) => (svg) => add(svg, "rect", { x: -8, y: -8, width: 16, height: 16, fill, stroke: "#999" });

// The width of the text, and who must redraw when it changes.
const onResize = [];
const textWidth = () => Math.max(byId("answer").clientWidth, 260);
let pageWidth = textWidth();
addEventListener("resize", () => {
  if (pageWidth === textWidth()) return;
  pageWidth = textWidth();
  for (const redraw of onResize) redraw();
});

// A reader's choices belong to the history's entry, so Back and reload return to them. The browser
// is told not to restore the controls itself, which it would do without redrawing.
const choices = history.state?.choices ?? {};
function remember(more = {}) {
  Object.assign(choices, more);
  history.replaceState({ ...history.state, choices }, "");
}
addEventListener("hashchange", () => remember());
