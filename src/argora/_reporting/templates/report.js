"use strict";
// The page is complete without this script, which adds search and shows long lists a part at a time.
const FIRST = 8;
const MORE = 50;
const box = document.getElementById("search");
const results = document.getElementById("results");
const counted = (number) => number.toLocaleString("en");
const plain = (text) =>
  text.replace(/[‘’ʼ´`]/g, "'").replace(/[“”„]/g, '"').replace(/[–—]/g, "-").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const terms = () => plain(box.value).split(/\s+/).filter(Boolean);

// Only the screen hides the later items, so that a list is printed whole.
function show(list, limit) {
  const [items, button] = [[...list.children], list.nextElementSibling];
  items.forEach((item, place) => item.classList.toggle("later", place >= limit));
  button.hidden = items.length <= limit;
  button.textContent = `Show more (${counted(items.length - limit)} left)`;
  button.onclick = () => {
    show(list, limit + MORE);
    highlight();
    items[limit].tabIndex = -1;
    items[limit].focus({ preventScroll: true });
  };
}

// Each answer once, with the points that it comes under.
const answers = new Map();
const panels = [...document.querySelectorAll(".quotes")].map((list) => {
  const panel = list.closest(".point") ?? list.closest("details");
  const label = panel.querySelector(".name")?.textContent;
  const texts = [...list.children].map(({ firstElementChild: { textContent: text } }) => {
    if (!answers.has(text)) answers.set(text, { text, plain: plain(text), under: new Map() });
    answers.get(text).under.set(panel.id || "unmatched", label ?? "Unmatched");
    return answers.get(text);
  });
  show(list, FIRST);
  return { panel, label: plain(label ?? ""), texts };
});

function highlight() {
  if (!window.CSS?.highlights) return;
  const marks = new Highlight();
  for (const { firstChild: node } of results.querySelectorAll("li:not(.later) blockquote")) {
    // Where each letter of the plain text stands in the text as it was typed.
    const [letters, places] = [[...node.data].map(plain), []];
    let at = 0;
    [...node.data].forEach((letter, n) => {
      places.push(...Array(letters[n].length).fill(at));
      at += letter.length;
    });
    const text = letters.join("");
    for (const term of terms()) {
      for (let from = text.indexOf(term); from >= 0; from = text.indexOf(term, from + term.length)) {
        const [startOffset, endOffset] = [places[from], places[from + term.length] ?? at];
        marks.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
      }
    }
  }
  CSS.highlights.set("found", marks);
}

function result({ text, under }) {
  const [item, quote, note] = ["li", "blockquote", "small"].map((tag) => document.createElement(tag));
  const links = [...under].map(([id, textContent]) => Object.assign(document.createElement("a"), { href: `#${id}`, textContent }));
  note.append(...links.flatMap((link) => [" · ", link]).slice(1));
  item.append(Object.assign(quote, { dir: "auto", textContent: text }), note);
  return item;
}

function search() {
  const wanted = terms();
  const has = (text) => wanted.every((term) => text.includes(term));
  const found = new Set(wanted.length ? [...answers.values()].filter((answer) => has(answer.plain)) : []);
  results.hidden = !found.size;
  results.firstElementChild.replaceChildren(...[...found].map(result));
  show(results.firstElementChild, FIRST);
  for (const { panel, label, texts } of panels) {
    const n = texts.filter((answer) => found.has(answer)).length;
    panel.hidden = !n && !has(label);
    panel.querySelector(".hits").textContent = n ? `${counted(n)} found` : "";
  }
  document.body.classList.toggle("searching", wanted.length > 0);
  const count = `${counted(found.size)} ${found.size === 1 ? "answer contains" : "different answers contain"}`;
  document.getElementById("found").textContent = wanted.length ? `${count} “${box.value.trim()}”.` : "";
  highlight();
}

box.hidden = false;
box.addEventListener("input", search);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
});
addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#point-']");
  if (link) Object.assign(document.getElementById(link.hash.slice(1)), { hidden: false, open: true });
});
