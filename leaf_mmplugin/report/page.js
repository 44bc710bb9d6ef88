// Users' names reach the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const layout = JSON.parse(byId("layout").textContent);
const photos = JSON.parse(byId("photos").textContent);
const rowsOf = (photo) => photo.leaves.map((cells) => ({ photo, cells }));
const rows = photos.flatMap(rowsOf);
const places = new Map(layout.leaf.map((name, index) => [name, index]));
const cell = (row, name) => row.cells[places.get(name)];
// Nothing is drawn, or spread into a call's arguments, once for each row: there can be too many.
const MOST = { rowsOnCard: 50, leavesOfNote: 12, kindsOfNote: 20 };
const PAGE_SIZES = { photos: 24, leaves: 100 };
const BINS = 24;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const decimals = [2, 1, 0].map((digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }));
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
function show(value) {
  if (typeof value !== "number") return value ?? "";
  if (Math.abs(value) < 0.1) return small.format(value);
  return decimals[(Math.abs(value) >= 100) + (Math.abs(value) >= 1000)].format(value);
}

const UNITS = { px: "px", cm: "cm", cm2: "cm²", pct: "%", c: "°C" };
const label = (name) =>
  name.replace(/_(px|cm2?|pct|c)$/, (_, unit) => `\u00a0${UNITS[unit]}`).replaceAll("_", " ").replace("miou", "mIoU")
    .replace("leaf count", layout.perPlant ? "plant count" : "leaf count");

const collator = new Intl.Collator("en", { numeric: true });
/** Empty values go last whichever way the rest are sorted. */
function sorted(items, valueOf, direction) {
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  return items
    .map((item) => [valueOf(item) ?? null, item])
    .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b)))
    .map(([, item]) => item);
}

// Columns

const leafColumns = layout.leaf
  .map((name, index) => ({ name, title: label(name), of: (row) => row.cells[index] }))
  .filter((column) => !layout.hidden.includes(column.name) && rows.some((row) => column.of(row) !== null));
const column = (name) => leafColumns.find((candidate) => candidate.name === name);
const area = column("area_cm2") ?? column("area_px");
const shares = leafColumns.filter(({ name }) => name.startsWith("share_"));
const eaten = rows.some((row) => cell(row, "eaten_pct") >= 0.5) && column("eaten_pct");
const cardColumns = [
  column("leaf"), column("class"), column("score"),
  ...(area && rows.some((row) => area.of(row) === null) ? [column("area_px")] : []),
  area, ...shares, eaten, column("temp_mean_c"), column("cwsi"),
].filter(Boolean);
const tableColumns = [
  { name: "image", title: "image", of: (row) => row.photo.name },
  ...leafColumns,
  ...layout.sheet.map((title, index) => ({ title, isText: true, of: (row) => row.photo.sheet[index] })),
];
const alignment = ({ name, isText }) => (isText || ["image", "class", "notes"].includes(name) ? "text" : "");

// Notes

// Notes that are too short to say what to look at. Any other is shown as it stands.
const ADVICE = new Map([
  ["NO_LEAF", "Check whether the photo shows a leaf that was missed."],
  ["NO_MARKER", "There are no sizes in cm. Check that the whole marker is in view."],
  ["LOW_CONFIDENCE", "Check that it is a leaf, and that the outline follows it."],
  ["CUT_OFF", "It reaches the photo's edge, so its size may be too small."],
]);
// Notes that are counted together, whatever cause or number follows.
const HEADINGS = new Map([["FAILED", "failed"], ["TOO_SMALL", "left out as too small"]]);
const doubtfulFirst = (some) => sorted(some, (row) => (cell(row, "notes") ? 0 : 1), 1);
const link = (text, onclick) => make("button", { className: "link", onclick }, text);

const doubtRank = (photo) => photo.urgency;

/** A line for each note, with links to the leaves that it is about. */
function noteLines(photo, showRow) {
  if (!photo.overlay) return [make("p", { className: "note" }, make("b", {}, photo.notes ?? ""))];
  const own = rowsOf(photo);
  return photo.noted.slice(0, MOST.kindsOfNote).map(({ words, code, leaves }) => {
    const noted = leaves.map((place) => own[place]);
    const links = noted.slice(0, MOST.leavesOfNote).flatMap((row) => [", ", link(cell(row, "leaf"), () => showRow(row))]);
    const more = noted.length > MOST.leavesOfNote ? ` and ${show(noted.length - MOST.leavesOfNote)} more` : "";
    const which = noted.length > 1 && noted.length === photo.leaves.length
      ? [": every leaf"]
      : noted.length ? [noted.length > 1 ? ": leaves " : ": leaf ", ...links.slice(1), more] : [];
    return make("p", { className: "note" }, make("b", {}, words), ...which, `. ${ADVICE.get(code) ?? ""}`.trimEnd());
  });
}

function drawDoubts() {
  const counts = new Map();
  for (const photo of photos) {
    for (const note of photo.noted.map(({ words, code }) => HEADINGS.get(code) ?? words)) counts.set(note, (counts.get(note) ?? 0) + 1);
  }
  const buttons = sorted([...counts], ([, count]) => count, -1).slice(0, MOST.kindsOfNote).map(([note, count]) => {
    const onclick = () => {
      byId("search").value = byId("search").value === note ? "" : note;
      select({});
    };
    return make("button", { onclick, title: "Show only these photos" }, `${note} `, make("b", {}, show(count)));
  });
  byId("doubts").append(...buttons);
}

// Summary

const known = (column) => rows.map(column.of).filter((value) => value !== null).sort((a, b) => a - b);
const median = (values) => (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
const plotted = [area, ...shares.slice(0, 3), eaten, column("temp_mean_c"), column("cwsi"), column("score")].filter(Boolean);

function histogram(column) {
  const values = known(column);
  const [low, high] = [values[0], values.at(-1)];
  const counts = Array(BINS).fill(0);
  for (const value of values) counts[Math.min(BINS - 1, Math.floor((BINS * (value - low)) / (high - low || 1)))]++;
  const bars = counts.map((count, bin) =>
    make("i", {
      style: `height: ${(100 * count) / Math.max(...counts)}%; min-height: ${count ? 2 : 0}px`,
      title: `${count} from ${show(low + (bin * (high - low)) / BINS)}`,
    }));
  return make("figure", {}, make("h2", {}, column.title), make("div", { className: "bars" }, ...bars),
    make("p", { className: "axis" }, make("span", {}, show(low)), make("span", {}, show(high))));
}

function classCounts() {
  const counts = new Map();
  for (const name of rows.map((row) => column("class").of(row))) counts.set(name, (counts.get(name) ?? 0) + 1);
  if (counts.size < 2 || layout.kind === "cover") return [];
  const commonest = sorted([...counts], ([, count]) => count, -1).slice(0, 6);
  const lines = commonest.flatMap(([name, count]) => [
    make("span", {}, name), make("i", { style: `width: ${(100 * count) / commonest[0][1]}%` }), make("span", {}, show(count)),
  ]);
  return [make("figure", {}, make("h2", {}, "commonest classes"), make("div", { className: "counts" }, ...lines))];
}

function drawSummary() {
  const seen = photos.filter((photo) => photo.seen).length;
  const tiles = [
    [photos.length, "photos"],
    [rows.length, layout.perPlant ? "plants" : layout.kind === "cover" ? "rows" : "leaves"],
    [photos.filter((photo) => photo.notes && !photo.seen).length, "photos to look at"],
    ...(seen ? [[seen, "photos reviewed or excluded"]] : []),
    ...plotted.map((column) => [median(known(column)), `median ${column.title}`]),
  ];
  byId("tiles").append(...tiles.map(([value, title]) => make("div", {}, make("b", {}, show(value)), title)));
  byId("plots").append(...plotted.filter((column) => new Set(known(column)).size > 1).map(histogram), ...classCounts());
}

// Photos and table

const photoValues = ["leaf_count", area?.name, eaten?.name, "cover_pct", "temp_mean_c", "cwsi", "miou_pct"]
  .filter((name) => photos.some((photo) => (photo.values[name] ?? null) !== null));
const orders = [
  ...(photoValues.includes("miou_pct") ? [["Worst agreement first", (photo) => photo.values.miou_pct, 1]] : []),
  ["Doubtful first", doubtRank, 1],
  ["By name", (photo) => photo.name, 1],
  ...photoValues.flatMap((name) => [
    [`Highest ${label(name)}`, (photo) => photo.values[name], -1],
    [`Lowest ${label(name)}`, (photo) => photo.values[name], 1],
  ]),
];
const state = { view: "photos", page: 0, items: [], column: null, direction: 1 };

function table(columns, shown, heading, content) {
  const line = (row) => make("tr", { className: cell(row, "notes") ? "doubtful" : "" },
    ...columns.map((one) => make("td", { className: alignment(one) }, content(one, row))));
  return make("table", {}, make("thead", {}, make("tr", {}, ...columns.map(heading))), make("tbody", {}, ...shown.map(line)));
}

function fact(name, value) {
  const [what, unit = ""] = label(name).split("\u00a0");
  return `${what} ${show(value)} ${unit}`.trim().replaceAll(" ", "\u00a0");
}

function card(photo) {
  const facts = [
    ...photoValues.filter((name) => photo.values[name] !== null).map((name) => fact(name, photo.values[name])),
    ...layout.sheet.flatMap((title, index) => (photo.sheet[index] ? `${title} ${photo.sheet[index]}` : [])),
    ...(photo.values.area_cm2 === null ? [] : [photo.values.scale]),
  ];
  const element = make("article", { className: photo.notes && !photo.seen ? "doubtful" : "" }, make("h3", {}, photo.name));
  const open = (row) => openViewer(state.items, photo, row);
  if (photo.overlay) {
    const picture = make("img", { src: photo.overlay, alt: photo.name });
    element.append(make("button", { className: "open", title: "See at full size", onclick: () => open() }, picture));
  }
  element.append(...noteLines(photo, open), make("p", {}, facts.join(" · ")));
  if (photo.leaves.length) {
    const heading = (one) => make("th", { className: alignment(one) }, one.title);
    const content = (one, row) => (one.name === "leaf" ? link(one.of(row), () => open(row)) : show(one.of(row)));
    const leaves = doubtfulFirst(rowsOf(photo)).slice(0, MOST.rowsOnCard);
    element.append(make("div", { className: "rows" }, table(cardColumns, leaves, heading, content)));
  }
  if (photo.leaves.length > MOST.rowsOnCard) {
    element.append(link(`All ${show(photo.leaves.length)} rows`, () => {
      byId("search").value = photo.name;
      select({ view: "leaves" });
    }));
  }
  return element;
}

function sortableHeading(one) {
  const onclick = () => select({ column: one, direction: state.column === one ? -state.direction : 1 });
  const ariaSort = state.column !== one ? null : state.direction > 0 ? "ascending" : "descending";
  return make("th", { className: alignment(one), ariaSort }, make("button", { onclick }, one.title));
}

function linkedCell(one, row) {
  if (one.name !== "image") return show(one.of(row));
  return link(row.photo.name, () => openViewer([...new Set(state.items.map(({ photo }) => photo))], row.photo, row));
}

function select(changes) {
  Object.assign(state, changes);
  const wanted = byId("search").value.trim().toLowerCase();
  const matches = (photo, leaves) =>
    !wanted || [photo.name, ...photo.sheet, ...leaves.flat()].some((cell) => typeof cell === "string" && cell.toLowerCase().includes(wanted));
  const [, valueOf, direction] = orders[byId("order").selectedIndex];
  if (state.view === "photos") {
    state.items = sorted(photos.filter((photo) => matches(photo, [...photo.leaves, photo.notes])), valueOf, direction);
  } else {
    const kept = rows.filter((row) => matches(row.photo, row.cells));
    state.items = state.column ? sorted(kept, state.column.of, state.direction) : sorted(kept, (row) => (cell(row, "notes") ? doubtRank(row.photo) : 4), 1);
  }
  draw(0);
}

function draw(page) {
  const { view, items } = Object.assign(state, { page });
  const first = page * PAGE_SIZES[view];
  const shown = items.slice(first, first + PAGE_SIZES[view]);
  byId("view").replaceChildren(view === "photos"
    ? make("div", { className: "cards" }, ...shown.map(card))
    : make("div", { className: "sheet" }, table(tableColumns, shown, sortableHeading, linkedCell)));
  byId("range").value = `${Math.min(first + 1, items.length)}–${first + shown.length} of ${show(items.length)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + shown.length >= items.length;
  byId("order").hidden = view !== "photos";
  for (const name of Object.keys(PAGE_SIZES)) byId(`show-${name}`).ariaPressed = String(view === name);
}

byId("order").append(...orders.map(([title]) => make("option", {}, title)));
byId("order").onchange = byId("search").oninput = () => select({});
byId("show-photos").onclick = () => select({ view: "photos" });
byId("show-leaves").onclick = () => select({ view: "leaves" });
byId("previous").onclick = () => draw(state.page - 1);
byId("next").onclick = () => draw(state.page + 1);
drawSummary();
drawDoubts();
select({});
