// The table of rats, and the view of the one that the address names, as in #rat=R10.
const ratRows = [...byId("rat-list").tBodies[0].rows];
const nameIn = (row) => row.cells[0].textContent;

// A whole name, such as 5, C or Rat 1, finds only the rat or group that has it. Any other search
// finds the rows that have each of its words.
function filterRats() {
  const namesIn = (row) => [nameIn(row), hasGroups ? row.cells[1].textContent : data.groups[0]];
  const isNamed = (row, text) => namesIn(row).some((name) => name?.toLowerCase() === text);
  const mentions = (row, text) => [...row.cells].some((cell) => cell.textContent.toLowerCase().includes(text));
  const isName = (text) => ratRows.some((row) => isNamed(row, text));
  const search = byId("rat-search").value.trim().toLowerCase();
  const terms = isName(search) ? [search] : search.split(/\s+/);
  let found = ratRows;
  for (const term of terms) {
    const matches = isName(term) ? isNamed : mentions;
    found = found.filter((row) => matches(row, term));
  }
  for (const row of ratRows) row.hidden = !found.includes(row);
  byId("rats-found").textContent = `${found.length} of ${ratRows.length} listed`;
}

function fillList(id, texts) {
  byId(id).replaceChildren();
  for (const text of texts) add(byId(id), "li", {}, text);
  byId(id).parentNode.hidden = !texts.length;
}

function drawCurve(svg, width, panel, own, mean, colour) {
  blank(svg, width, 205);
  const at = ([step, value]) => [36 + ((width - 46) * (step - 0.5)) / panel.steps, 150 - (120 * value) / data.ceiling];
  const [left, right] = [0.5, panel.steps + 0.5];
  label(svg, [36, 16], panel.title, "start");
  stroke(svg, [at([left, data.ceiling]), at([left, 0]), at([right, 0])], "#444");
  if (data.ceiling === 1) stroke(svg, [at([left, 0.5]), at([right, 0.5])], "#888", { "stroke-dasharray": "1 3" });
  for (const value of [0, data.ceiling / 2, data.ceiling]) label(svg, [31, at([left, value])[1] + 4], value, "end");
  const every = Math.ceil((30 * panel.steps) / width);
  for (let step = 1; step <= panel.steps; step += every) label(svg, [at([step, 0])[0], 168], step);
  label(svg, [width / 2 + 13, 186], panel.unit);
  const meanLine = mean.length === 1 ? [-0.3, 0.3].map((side) => [mean[0][0] + side, mean[0][1]]) : mean;
  stroke(svg, meanLine.map(at), "#555", { "stroke-dasharray": "5 3" });
  stroke(svg, own.map(at), colour, { "stroke-width": 1.6 });
  for (const point of own) {
    const [cx, cy] = at(point);
    add(add(svg, "circle", { cx, cy, r: 3.2, fill: colour }), "title", {}, `${panel.unit} ${point[0]}: ${point[1]}`);
  }
}

function drawCurves(rat, room) {
  const figure = byId("rat-curves").querySelector(".curves");
  const means = new Map(data.means).get(rat.group) ?? [];
  const shown = distinct(rat.curve.map(([panel]) => panel));
  const fitting = Math.max(Math.floor(room / 250), 1);
  const across = Math.min(shown.length === 4 ? 2 : shown.length, fitting); // four make a square
  const severalCues = distinct(data.panels.map((panel) => panel.cue)).length > 1;
  figure.replaceChildren();
  for (const number of shown) {
    const panel = data.panels[number];
    const title = [panel.phase, severalCues || !panel.phase ? panel.cue : ""].filter(Boolean).join(": ");
    const points = (curve) => curve.filter(([own]) => own === number).map(([, ...point]) => point).sort((a, b) => a[0] - b[0]);
    const svg = add(figure, "svg", { role: "img", "aria-label": `${rat.name}, ${title}` });
    const colour = colourOf(data.groups.indexOf(rat.group));
    drawCurve(svg, Math.min(Math.floor(room / across), 480), { ...panel, title }, points(rat.curve), points(means), colour);
  }
  byId("rat-curves").hidden = !shown.length;
}

function fillSessions(rat) {
  const headings = [...byId("rat-sessions").tHead.rows[0].cells];
  const body = byId("rat-sessions").tBodies[0];
  body.replaceChildren();
  for (const [column, heading] of headings.entries()) {
    heading.hidden = rat.sessions.every(({ cells }) => !cells[column]);
  }
  for (const { cells } of rat.sessions) {
    const row = add(body, "tr");
    for (const [column, heading] of headings.entries()) {
      if (!heading.hidden) add(row, "td", { class: heading.className }, cells[column]);
    }
  }
  byId("rat-sessions").parentNode.hidden = !rat.sessions.length;
}

function drawEvents(rat, room) {
  const rows = timelineRows(rat);
  const legend = byId("rat-events").querySelector(".legend");
  // Black is for the spikes.
  const cueColours = data.colours.filter((colour) => colour !== "#000000");
  const colourOfCue = (cue) => cueColours[cue % cueColours.length];
  legend.replaceChildren();
  data.cues.forEach((cue, number) => addKeyEntry(legend, cue, swatch(colourOfCue(number))));
  drawTimeline(byId("rat-timeline"), room, rows, colourOfCue);
  byId("rat-events").hidden = !rows.length;
  byId("rat-no-events").hidden = !rat.isCutShort;
}

// Returns whether the address names a rat. One that is only planned has a row, and no sessions.
function showRat() {
  const name = new URLSearchParams(location.hash.slice(1)).get("rat");
  const isListed = ratRows.some((row) => nameIn(row) === name);
  byId("rat-view").hidden = !isListed;
  if (!isListed) return false;
  const rat = ratsByName.get(name) ?? { name, facts: ["no session is recorded"], sessions: [], notes: [], curve: [] };
  const group = hasGroups && rat.group ? [`group: ${rat.group}`] : [];
  const facts = [...(rat.excluded ? ["excluded from the analysis"] : []), ...group, ...rat.facts];
  byId("rat-name").textContent = ratTitle(name);
  byId("rat-facts").textContent = facts.join(" · ");
  const flags = data.flags.flatMap(({ text, rats }) => {
    return rats.filter(([own]) => own === name).map(([, detail]) => (detail ? `${text} This ${data.words.animal}: ${detail}.` : text));
  });
  fillList("rat-flags", flags);
  fillList("rat-amendments", [...data.amendments.filter(({ rats }) => rats.includes(name)).map(({ text }) => text), ...rat.notes]);
  const room = pageWidth - 30;
  drawCurves(rat, room);
  fillSessions(rat);
  drawEvents(rat, room);
  return true;
}

function goToRat() {
  if (!showRat()) return;
  byId("rat-view").scrollIntoView();
  byId("rat-name").focus({ preventScroll: true });
}

byId("rat-search").value = choices.search ?? "";
byId("rat-search").addEventListener("input", () => {
  filterRats();
  remember({ search: byId("rat-search").value });
});
byId("rat-search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("rat-list").querySelector("tbody tr:not([hidden]) a")?.click();
});
// In any figure, a rat's mark opens that rat. If it is open already, no hashchange follows.
addEventListener("click", ({ target }) => {
  const mark = target.closest("[data-rat]");
  if (mark) location.hash = `rat=${encodeURIComponent(mark.dataset.rat)}`;
  if (mark || target.closest("a[href^='#rat=']")) setTimeout(goToRat);
});
addEventListener("hashchange", goToRat);
onResize.push(showRat);
filterRats();
goToRat();
