"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const alphabet = new Intl.Collator("en", { numeric: true });
const folded = (text) => text.toLowerCase().replaceAll("\u2212", "-");
const SORTS = [null, "ascending", "descending"];

/** A table's rows as they came, with what a search and a sort need to know of each. */
function readRows(table) {
  return all("tbody tr", table).map((row) => {
    const genes = all(".up, .down", row).map((gene) => gene.textContent);
    for (const cell of all("[data-genes]", row)) genes.push(...cell.dataset.genes.split("\t"));
    const texts = [...row.cells].map((cell) => (cell.querySelector(".up, .down") ? "" : cell.textContent));
    const keys = [...row.cells].map((cell) => cell.dataset.order ?? cell.textContent);
    return { row, genes, texts, keys, match: { rank: 0 } };
  });
}

/** Rank 0 is a whole gene name, 1 is other text, and 2 is only part of a gene's name. */
function matchWord({ genes, texts }, word, headings) {
  const whole = genes.find((gene) => [gene, gene.slice(0, -1)].some((name) => folded(name) === word));
  if (whole) return { rank: 0, why: `has ${whole}` };
  const column = texts.findIndex((text) => folded(text).includes(word));
  if (column >= 0) return { rank: 1, why: `“${word}” is in ${headings[column].textContent}` };
  const part = genes.find((gene) => folded(gene).includes(word));
  return part && { rank: 2, why: `“${word}” is only part of ${part.slice(0, -1)}` };
}

function matchQuery(entry, query, headings) {
  const asOne = matchWord(entry, query, headings);
  const words = asOne?.rank === 0 ? [query] : query.split(/[\s,]+/).filter(Boolean);
  const found = words.map((word) => matchWord(entry, word, headings));
  if (!found.every(Boolean)) return null;
  return { rank: Math.max(0, ...found.map(({ rank }) => rank)), why: found.map(({ why }) => why).join("; ") };
}

function setUp(table) {
  const entries = readRows(table);
  const headings = all("th", table);
  const box = table.querySelector(".search input");

  function arrange() {
    const heading = headings.find((each) => each.getAttribute("aria-sort"));
    const column = heading?.cellIndex;
    const compare = (a, b) => {
      if (!heading) return 0;
      const [x, y] = [a.keys[column], b.keys[column]];
      if (x === "" || y === "") return (x === "") - (y === ""); // Blanks stay last.
      const order = "order" in a.row.cells[column].dataset ? x - y : alphabet.compare(x, y);
      return heading.getAttribute("aria-sort") === "ascending" ? order : -order;
    };
    const rank = (entry) => entry.match?.rank ?? 0;
    const ordered = [...entries].sort((a, b) => rank(a) - rank(b) || compare(a, b));
    table.querySelector("tbody").append(...ordered.map(({ row }) => row));
  }

  function search() {
    const typed = box.value.trim();
    for (const earlier of all(".why", table)) earlier.remove();
    for (const entry of entries) {
      entry.match = matchQuery(entry, folded(typed), headings);
      entry.row.hidden = !entry.match;
      const genes = entry.row.querySelector(".up, .down")?.parentNode;
      if (genes && entry.match?.why) {
        const why = document.createElement("small");
        genes.append(Object.assign(why, { className: "why", textContent: entry.match.why }));
      }
    }
    const shown = entries.filter(({ match }) => match);
    const partly = shown.filter(({ match }) => match.rank === 2).length;
    const count = `${typed ? `${shown.length} of ` : ""}${entries.length} rows`;
    table.querySelector("output").value = count + (partly ? `, ${partly} only by part of a gene's name` : "");
    table.querySelector(".searched").textContent = typed ? `: only the ${count} that match “${typed}”` : "";
    arrange();
  }

  for (const heading of headings) {
    heading.title = "Sort up, sort down, or undo the sort";
    heading.addEventListener("click", () => {
      const next = SORTS[(SORTS.indexOf(heading.getAttribute("aria-sort")) + 1) % SORTS.length];
      for (const other of headings) other.removeAttribute("aria-sort");
      if (next) heading.setAttribute("aria-sort", next);
      arrange();
    });
  }
  if (box) {
    box.addEventListener("input", search);
    search();
  }
  const rows = table.querySelector(".rows");
  const cue = () => (table.querySelector(".wider").hidden = rows.scrollWidth <= rows.clientWidth + 1);
  new ResizeObserver(() => requestAnimationFrame(cue)).observe(rows);
}

function choose(link) {
  const figure = document.getElementById(link.hash.slice(1));
  for (const earlier of all(".chosen")) earlier.classList.remove("chosen");
  for (const element of [figure, link.closest("tr")]) element.classList.add("chosen");
  figure.focus({ preventScroll: true });
  figure.scrollIntoView({ block: "nearest" });
}

function save(figure) {
  const svg = figure.querySelector("svg").cloneNode(true);
  svg.querySelector("style").append(document.getElementById("fonts").textContent);
  const link = document.createElement("a");
  const text = new XMLSerializer().serializeToString(svg);
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = `${figure.id}.svg`;
  link.click();
}

function enlarge(button) {
  const enlarged = button.closest("figure").classList.toggle("enlarged");
  button.textContent = enlarged ? "Scroll sideways, or fit to the screen" : "Enlarge";
}

const onClick = (selector, act) => all(selector).forEach((each) => each.addEventListener("click", () => act(each)));

document.body.classList.add("scripted");
all(".table").forEach(setUp);
onClick(".save", (button) => save(button.closest("figure")));
onClick(".enlarge", enlarge);
onClick(".back", () => document.querySelector("tr.chosen a").focus());
for (const link of all("tbody a")) {
  const row = link.closest("tr");
  row.addEventListener("click", (event) => {
    event.preventDefault();
    // Someone who has just selected this row's genes, to copy them, stays put.
    const copying = !getSelection().isCollapsed && row.contains(getSelection().anchorNode);
    if (event.target === link || !copying) choose(link);
  });
}
