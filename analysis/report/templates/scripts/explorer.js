// The window slider, and all that it redraws.
const explorer = data.explorer;
// The same order as the figures' markers: circle, square, triangles, diamond, plus, cross, star.
const SHAPES = [
  "M-1 0A1 1 0 1 0 1 0A1 1 0 1 0-1 0Z",
  "M-.9-.9H.9V.9H-.9Z",
  "M0-1.2L1.1.9H-1.1Z",
  "M0-1.3L1.2 0L0 1.3L-1.2 0Z",
  "M0 1.2L1.1-.9H-1.1Z",
  "M-.4-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
  "M-1-.5L-.5-1L0-.5L.5-1L1-.5L.5 0L1 .5L.5 1L0 .5L-.5 1L-1 .5L-.5 0Z",
  "M0-1.3L.8 1.1L-1.2-.4H1.2L-.8 1.1Z",
];
const us = data.words.us;
const theCue = data.cues.length > 1 ? "this cue" : "cue";
// The fills are far apart in lightness, so that they can be told apart in grey.
const KINDS = {
  pair: { fill: "#111", name: `${theCue}, then ${us}` },
  "lone CS": { fill: "#9fd3f2", name: `${theCue} alone` },
  "lone US": { fill: "#d55e00", name: `${us} without ${theCue}` },
  backward: { fill: "url(#hatch)", name: `${us}, then ${theCue}` },
  empty: { fill: "#f4f4f4", name: "neither" },
};
const US_KINDS = ["lone US", "pair", "backward"]; // as explorer.py numbers them
const CONDITIONS = {
  PP: "perfect pairings",
  PR: "partial reinforcement",
  PW: "partial warning",
  C: "composite",
  unpaired: "no pairings",
  null: "no events",
};
const COUNTS = ["pairs", "cs_alone", "us_alone", "empty"];
const AVERAGED = [...COUNTS, "p_us_given_cs", "p_us_given_no_cs", "delta_p", "x", "y", "z"];
const CONTROLS = ["window", "phase", "cue", "rat", "turn"];
const [RAT_SIZE, KEY_SIZE, MEAN_SIZE] = [3.5, 7, 9];

function marker(svg, [x, y], row, size, title) {
  const number = data.groups.indexOf(row.group);
  const open = { fill: "none", stroke: colourOf(number), "stroke-width": 0.22, class: "mean" };
  const look = row.rat ? { fill: colourOf(number), opacity: 0.55, "data-rat": row.rat } : open;
  const d = SHAPES[number % SHAPES.length];
  const path = add(svg, "path", { d, transform: `translate(${x} ${y}) scale(${size})`, ...look });
  add(path, "title", {}, title);
}

// A choice of one is no choice, and is hidden.
function fillSelect(id, names, preferred, words = (name) => name || "no phase") {
  byId(id).replaceChildren(...names.map((name) => new Option(words(name), name)));
  byId(id).value = names.includes(preferred) ? preferred : names[0];
  byId(id).parentNode.hidden = names.length < 2;
}

function formatted(value, digits) {
  if (typeof value !== "number") return value ?? "n/a";
  const size = Math.abs(value).toFixed(digits);
  return value < 0 && Number(size) > 0 ? `−${size}` : size;
}

function mean(rats, name) {
  const values = rats.map((rat) => rat[name]).filter((value) => value !== null);
  return values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
}

function groupMeans(rats) {
  return data.groups.flatMap((group) => {
    const own = rats.filter((rat) => rat.group === group);
    const means = Object.fromEntries(AVERAGED.map((name) => [name, mean(own, name)]));
    const condition = distinct(own.map((rat) => rat.condition)).sort().join(" or ");
    return own.length ? [{ ...means, group, condition }] : [];
  });
}

// The page's headings say which columns a table has.
function fillTable(id, caption, rows, countDigits) {
  const table = byId(id);
  table.caption.textContent = caption;
  table.tBodies[0].replaceChildren();
  for (const row of rows) {
    const line = add(table.tBodies[0], "tr");
    for (const heading of table.tHead.rows[0].cells) {
      const column = heading.dataset.shows;
      const text = formatted(row[column], COUNTS.includes(column) ? countDigits : 3);
      add(line, "td", { "data-column": column, class: heading.className }, text);
    }
  }
}

// `place` gives a row's point on the page, or false if it has none. A group's rats that fall on one
// pixel share a mark, which names them all.
function plot(svg, rats, groups, place) {
  for (const row of groups.filter(place)) marker(svg, place(row), row, MEAN_SIZE, `Mean of ${row.group}`);
  const spots = new Map();
  for (const row of rats.filter(place)) {
    const spot = `${place(row).map(Math.round)} ${row.group}`;
    spots.set(spot, [...(spots.get(spot) ?? []), row]);
  }
  for (const own of spots.values()) marker(svg, place(own[0]), own[0], RAT_SIZE, own.map((row) => row.rat).join(", "));
}

function drawPlane(rats, groups) {
  const width = Math.min(pageWidth, 420);
  const side = width - 80;
  const svg = blank(byId("plane"), width, side + 74);
  const at = (q, p) => [60 + side * q, 16 + side * (1 - p)];
  stroke(svg, [at(0, 0), at(1, 0), at(1, 1), at(0, 1), at(0, 0)], "#888");
  stroke(svg, [at(0, 0), at(1, 1)], "#666", { "stroke-dasharray": "2 3" });
  for (const tick of [0, 0.2, 0.4, 0.6, 0.8, 1]) {
    label(svg, [at(tick, 0)[0], side + 38], tick.toFixed(1));
    label(svg, [47, at(0, tick)[1] + 4], tick.toFixed(1), "end");
  }
  label(svg, [60 + side / 2, side + 56], `Chance of ${us} without ${theCue}`);
  label(svg, [0, 0], `Chance of ${us} with ${theCue}`, "middle", { transform: `translate(16 ${16 + side / 2}) rotate(-90)` });
  plot(svg, rats, groups, (row) => row.delta_p !== null && at(row.p_us_given_no_cs, row.p_us_given_cs));
}

function drawSpace(rats, groups) {
  const width = Math.min(pageWidth, 700);
  const height = Math.min(1.15 * width, 640);
  const svg = blank(byId("space"), width, height);
  const turn = (byId("turn").value * Math.PI) / 180;
  const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
  const seen = (x, y, z) => [y * cos - x * sin, 0.3 * (x * cos + y * sin) - z];
  // However it is turned, the space fills the picture.
  const corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]];
  const fitted = (axis, from, to) => {
    const ends = corners.map((corner) => seen(...corner)[axis]);
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    return (point) => from + ((to - from) * (point[axis] - least)) / (most - least);
  };
  const [across, down] = [fitted(0, 34, width - 24), fitted(1, 28, height - 58)];
  const at = (...point) => [across(seen(...point)), down(seen(...point))];
  // The saddle is ruled both ways: by lines of equal p(US), and by lines of equal p(CS).
  const grid = explorer.saddle;
  const columns = grid[0].map((_, column) => grid.map((row) => row[column]));
  for (const line of [...grid, ...columns]) stroke(svg, [at(...line[0]), at(...line.at(-1))], "#b4b4b4", { "stroke-width": 0.7 });
  const names = [`X: ${KINDS["lone CS"].name}`, `Y: ${KINDS["lone US"].name}`, "Z: pairings"];
  corners.slice(1).forEach((end, axis) => {
    const [x, y] = at(...end);
    stroke(svg, [at(0, 0, 0), [x, y]], "#333", { "stroke-width": 1.3 });
    const anchor = x > width - 90 ? "end" : x < 90 ? "start" : "middle";
    label(svg, [x, y + [22, 40, -10][axis]], names[axis], anchor);
    for (const share of [0.25, 0.5, 0.75]) {
      const [cx, cy] = at(...end.map((value) => value * share));
      add(svg, "circle", { cx, cy, r: 1.8, fill: "#333" });
      label(svg, axis === 1 ? [cx, cy + 16] : [cx - 6, cy + 8], share, axis === 1 ? "middle" : "end");
    }
  });
  for (const row of groups.filter((each) => each.z !== null)) {
    stroke(svg, [at(row.x, row.y, row.z), at(row.x, row.y, 0)], "#333", { "stroke-dasharray": "1 2" });
  }
  plot(svg, rats, groups, (row) => row.z !== null && at(row.x, row.y, row.z));
}

// `xOf` turns seconds into a place across the page. A run is a stretch of windows end to end.
// `_marked` in explorer.py describes the three lists of a `grid`.
function drawWindows(svg, grid, length, top, xOf) {
  const width = explorer.windows[byId("window").value];
  const [runs, cues, usCodes] = [inPairs(grid[0]), inPairs(grid[1]), grid[2]];
  let first = 0;
  runs.forEach(([origin, count], place) => {
    const limit = Math.min(runs[place + 1]?.[0] ?? Infinity, length);
    const edge = (number) => xOf(Math.min(origin + (number - first) * width, limit));
    const paint = (from, to, kind) => {
      const [start, stop] = [Math.max(from, first), Math.min(to, first + count)];
      if (stop <= start) return;
      const box = { x: edge(start), y: top, width: Math.max(edge(stop) - edge(start), 0.6), height: 13 };
      add(svg, "rect", { ...box, fill: KINDS[kind].fill, "data-kind": kind });
    };
    paint(first, first + count, "empty");
    for (const [start, stop] of cues) paint(start, stop, "lone CS");
    for (const code of usCodes) {
      const number = Math.floor(code / US_KINDS.length);
      paint(number, number + 1, US_KINDS[code % US_KINDS.length]);
    }
    if (count && xOf(width) - xOf(0) >= 4) {
      const edges = Array.from({ length: count + 1 }, (_, n) => `M${edge(first + n)} ${top}v13`);
      add(svg, "path", { d: edges.join(""), stroke: "#999", "stroke-width": 0.6 });
    }
    first += count;
  });
}

function drawSessions(name, title) {
  const svg = byId("timeline");
  const cue = data.cues.indexOf(byId("cue").value);
  const rows = timelineRows(ratsByName.get(name)).filter((row) => row.phase === byId("phase").value);
  const grids = new Map();
  for (const [rat, place, byCue] of explorer.grids) {
    if (rat === name) grids.set(place, byCue[cue][byId("window").value]);
  }
  function below(row, top, xOf) {
    if (grids.has(row.place)) drawWindows(svg, grids.get(row.place), row.events.length, top, xOf);
  }
  drawTimeline(svg, pageWidth - 18, rows, (number) => (number === cue ? "#0072b2" : "#aaa"), below);
  const isCutShort = !grids.size || ratsByName.get(name).isCutShort;
  byId("timeline-name").textContent = rows.length || isCutShort ? `${title}.` : `${title}: it had no cue or ${us}.`;
  svg.setAttribute("aria-label", title);
  svg.parentNode.hidden = !rows.length;
  byId("no-windows").hidden = !isCutShort;
}

// A row for each rat of the chosen phase and cue, under the chosen window.
function chosenRows() {
  const [place, phase, cue] = ["window", "phase", "cue"].map((id) => byId(id).value);
  const own = explorer.series.filter((each) => each.phase === phase && each.cue === cue);
  return own.map(({ rat, group, rows }) => {
    const row = Object.fromEntries(explorer.measures.map((name, column) => [name, rows[place][column]]));
    return { ...row, rat, group, condition: CONDITIONS[row.condition] };
  });
}

// Until one is chosen, the rat shown is the one with the most events.
function listRats(preferred) {
  const rats = chosenRows();
  const groupOf = new Map(rats.map((rat) => [rat.rat, rat.group]));
  const events = (rat) => rat.pairs + rat.cs_alone + rat.us_alone;
  const busiest = rats.reduce((best, rat) => (events(rat) > events(best) ? rat : best));
  const words = (name) => (hasGroups ? `${name} (${groupOf.get(name)})` : name);
  fillSelect("rat", [...groupOf.keys()], groupOf.has(preferred) ? preferred : busiest.rat, words);
}

function redraw() {
  const rats = chosenRows();
  const rat = rats.find((each) => each.rat === byId("rat").value);
  const kept = rats.filter((each) => !ratsByName.get(each.rat).excluded);
  const groups = groupMeans(kept);
  const seconds = explorer.windows[byId("window").value];
  const phase = byId("phase").value;
  const scope = [phase && `${phase} phase`, `cue “${byId("cue").value}”`, `windows of ${seconds} s`].filter(Boolean).join(", ");
  const who = hasGroups ? `${ratTitle(rat.rat)} (group ${rat.group})` : ratTitle(rat.rat);
  const range = `${formatted(rat.delta_p_min, 3)} to ${formatted(rat.delta_p_max, 3)}`;
  const shifts = typeof rat.delta_p_min === "number" ? ` Had the first window started at another time, Δp could be ${range}.` : "";

  byId("window-shown").value = `${seconds} s`;
  byId("window").setAttribute("aria-valuetext", `${seconds} seconds`);
  byId("windows-note").textContent = groups.some((each) => each.us_alone) ? new Map(explorer.notes).get(phase) : "";
  fillTable("group-windows", `${hasGroups ? "Group means" : "Means"} over ${data.words.animal}s: ${scope}.`, groups, 1);
  fillTable("rat-windows", `${who}: ${scope}.${shifts}`, [rat], 0);
  fillTable("rat-shares", `${who}: ${scope}.`, [rat], 0);
  drawPlane(kept, groups);
  drawSpace(kept, groups);
  drawSessions(rat.rat, `${who}, ${scope}`);
}

const plotted = data.groups.filter((name) => explorer.series.some((each) => each.group === name));
if (hasGroups) {
  for (const group of plotted) addKeyEntry(byId("legend"), group, (svg) => marker(svg, [0, 0], { group }, KEY_SIZE, group));
}
for (const { fill, name } of Object.values(KINDS)) addKeyEntry(byId("kinds"), name, swatch(fill));

const start = { turn: byId("turn").value, ...explorer.start, ...choices };
for (const id of ["phase", "cue"]) fillSelect(id, distinct(explorer.series.map((each) => each[id])), start[id]);
for (const id of ["window", "turn"]) byId(id).value = start[id];
listRats(start.rat);
for (const id of CONTROLS) {
  byId(id).addEventListener("input", () => {
    if (id === "phase" || id === "cue") listRats(byId("rat").value);
    redraw();
  });
  // A drag has hundreds of inputs, and browsers limit how often the history may be written.
  byId(id).addEventListener("change", () => remember(Object.fromEntries(CONTROLS.map((each) => [each, byId(each).value]))));
}
onResize.push(redraw);
redraw();
