// Users' names reach the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const layout = JSON.parse(byId("layout").textContent);
const photos = JSON.parse(byId("photos").textContent);
const rows = photos.flatMap((photo) => photo.leaves.map((cells) => ({ photo, cells })));
const PAGE_SIZES = { photos: 24, leaves: 100 };
const BINS = 24;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const decimals = [2, 1, 0].map((digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }));
function show(value) {
  if (typeof value !== "number") return value ?? "";
  return decimals[(Math.abs(value) >= 100) + (Math.abs(value) >= 1000)].format(value);
}

const UNITS = { px: "px", cm: "cm", cm2: "cm²", pct: "%", c: "°C" };
const label = (name) =>
  name.replace(/_(px|cm2?|pct|c)$/, (_, unit) => `\u00a0${UNITS[unit]}`).replaceAll("_", " ").replace("miou", "mIoU");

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
  .filter((column) => rows.some((row) => column.of(row) !== null));
const column = (name) => leafColumns.find((candidate) => candidate.name === name);
const area = column("area_cm2") ?? column("area_px");
const shares = leafColumns.filter(({ name }) => name.startsWith("share_"));
const cardColumns = [
  column("leaf"), column("class"), column("score"),
  ...(area && rows.some((row) => area.of(row) === null) ? [column("area_px")] : []),
  area, ...shares, column("temp_mean_c"),
].filter(Boolean);
const tableColumns = [
  { name: "image", title: "image", of: (row) => row.photo.name },
  ...leafColumns,
  ...layout.sheet.map((title, index) => ({ title, isText: true, of: (row) => row.photo.sheet[index] })),
];
const alignment = ({ name, isText }) => (isText || ["image", "class", "notes"].includes(name) ? "text" : "");

// Summary

const known = (column) => rows.map(column.of).filter((value) => value !== null).sort((a, b) => a - b);
const median = (values) => (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
const plotted = [area, ...shares.slice(0, 3), column("temp_mean_c"), column("score")].filter(Boolean);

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
  const tiles = [
    [photos.length, "photos"],
    [rows.length, layout.kind === "cover" ? "rows" : "leaves"],
    [photos.filter((photo) => photo.notes).length, "photos to look at"],
    ...plotted.map((column) => [median(known(column)), `median ${column.title}`]),
  ];
  byId("tiles").append(...tiles.map(([value, title]) => make("div", {}, make("b", {}, show(value)), title)));
  byId("plots").append(...plotted.filter((column) => new Set(known(column)).size > 1).map(histogram), ...classCounts());
}

// Photos and table

const DOUBTS = ["failed", "no leaf", "no marker", "low confidence", "cut off"];
function doubtRank({ notes }) {
  const rank = DOUBTS.findIndex((doubt) => notes?.includes(doubt));
  return rank < 0 ? DOUBTS.length : rank;
}
const photoValues = ["leaf_count", area?.name, "cover_pct", "temp_mean_c", "miou_pct"]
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

function table(columns, shown, heading, cell) {
  const line = (row) => make("tr", {}, ...columns.map((one) => make("td", { className: alignment(one) }, cell(one, row))));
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
  const element = make("article", { className: photo.notes ? "doubtful" : "" }, make("h3", {}, photo.name));
  if (photo.overlay) element.append(make("a", { href: photo.overlay }, make("img", { src: photo.overlay, alt: photo.name })));
  element.append(make("p", { className: "note" }, photo.notes ?? ""), make("p", {}, facts.join(" · ")));
  if (photo.leaves.length) {
    const heading = (one) => make("th", { className: alignment(one) }, one.title);
    const leaves = photo.leaves.map((cells) => ({ photo, cells }));
    element.append(make("div", { className: "rows" }, table(cardColumns, leaves, heading, (one, row) => show(one.of(row)))));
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
  const onclick = () => {
    byId("search").value = "";
    select({ view: "photos" });
    const place = state.items.indexOf(row.photo);
    draw(Math.floor(place / PAGE_SIZES.photos));
    document.querySelectorAll("article")[place % PAGE_SIZES.photos].scrollIntoView();
  };
  return make("button", { onclick }, row.photo.name);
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
    state.items = state.column ? sorted(kept, state.column.of, state.direction) : sorted(kept, (row) => doubtRank(row.photo), 1);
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
select({});
