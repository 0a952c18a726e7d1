"use strict";
// The page is complete without this script, which adds search and shows long lists a part at a time.
const FIRST = 8;
const MORE = 50;
const fold = (text) => text.toLowerCase().replace(/\s+/g, " ");

const lists = [...document.querySelectorAll(".quotes")].map((element) => {
  const inner = element.closest("details");
  const panel = element.closest(".point") ?? inner;
  const list = {
    inner,
    panel,
    label: fold(panel.querySelector(".name")?.textContent ?? ""),
    hits: panel.querySelector(".hits"),
    button: panel.querySelector(".more"),
    quotes: [...element.children].map((item) => ({ item, text: fold(item.firstElementChild.textContent) })),
    limit: FIRST,
  };
  list.found = list.quotes;
  list.button.addEventListener("click", () => {
    const next = list.found[list.limit].item;
    list.limit += MORE;
    show(list);
    highlight();
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
  });
  return list;
});

function show(list) {
  const visible = new Set(list.found.slice(0, list.limit));
  for (const quote of list.quotes) quote.item.hidden = !visible.has(quote);
  const left = list.found.length - visible.size;
  list.button.hidden = left === 0;
  list.button.textContent = `Show more (${left.toLocaleString("en")} left)`;
}

const box = document.getElementById("search");
const terms = () => fold(box.value).split(" ").filter(Boolean);

function highlight() {
  if (!window.CSS?.highlights) return;
  const marks = new Highlight();
  for (const quote of document.querySelectorAll(".quotes li:not([hidden]) blockquote")) {
    const walker = document.createTreeWalker(quote, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const text = node.data.toLowerCase();
      for (const term of terms()) {
        for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + term.length)) {
          marks.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + term.length }));
        }
      }
    }
  }
  CSS.highlights.set("found", marks);
}

function search() {
  const wanted = terms();
  const has = (text) => wanted.every((term) => text.includes(term));
  const texts = new Set();
  for (const list of lists) {
    const hits = list.quotes.filter((quote) => has(quote.text));
    for (const quote of hits) texts.add(quote.text);
    list.found = hits.length || !has(list.label) ? hits : list.quotes;
    list.limit = wanted.length ? 3 : FIRST;
    list.panel.hidden = wanted.length > 0 && !hits.length && !has(list.label);
    list.panel.open = list.inner.open = wanted.length > 0 && hits.length > 0;
    list.hits.textContent = wanted.length && hits.length ? `${hits.length.toLocaleString("en")} found` : "";
    show(list);
  }
  const count = `${texts.size.toLocaleString("en")} ${texts.size === 1 ? "answer contains" : "different answers contain"}`;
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
for (const link of document.querySelectorAll("a[href^='#point-']")) {
  link.addEventListener("click", () => {
    const panel = document.getElementById(link.hash.slice(1));
    panel.hidden = false;
    panel.open = true;
  });
}
lists.forEach(show);
