"use strict";
// Without this script, the links between the text and the map still jump to each other.
function choose(id, ...shown) {
  const pair = { text: document.getElementById(id), map: document.getElementById(`${id}-map`) };
  if (!pair.text || !pair.map) return;
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  for (const element of Object.values(pair)) element.classList.add("chosen");
  const pane = pair.map.closest(".map");
  const isBeside = getComputedStyle(pane).position === "sticky";
  if (shown.includes("text")) pair.text.scrollIntoView({ block: "nearest" });
  if (shown.includes("map") && isBeside) {
    // Level with its passage, and without moving the text.
    const [node, frame] = [pair.map.getBoundingClientRect(), pane.getBoundingClientRect()];
    const top = Math.min(pair.text.getBoundingClientRect().top, Math.min(frame.bottom, innerHeight) - node.height - 8);
    pane.scrollTop += node.top - Math.max(top, frame.top + 8, 8);
    const after = pair.map.getBoundingClientRect();
    if (after.top < 0 || after.top > innerHeight - 40) pair.map.scrollIntoView({ block: "nearest" });
  } else if (!shown.includes("text")) pair.map.scrollIntoView({ block: "nearest" });
}

document.querySelector("main").addEventListener("click", (event) => {
  const link = event.target.closest("a.marked, a.node, a.pinpoint[href^='#']");
  if (!link) return;
  // A pinpoint makes an entry in the history, so that Back returns to the brief.
  if (link.matches(".pinpoint") && !location.href.startsWith("about:")) return void setTimeout(follow);
  event.preventDefault();
  const id = link.hash.slice(1).replace(/-map$/, "");
  choose(id, ...(link.matches(".node, .pinpoint") ? ["text", "map"] : ["map"]));
  history.replaceState(null, "", location.href.startsWith("about:") ? undefined : `#${id}`);
});
const follow = () => choose(location.hash.slice(1).replace(/-map$/, ""), "text", "map");
addEventListener("hashchange", follow);
addEventListener("load", follow);

const tools = document.querySelector(".tools");
const wereOpen = new Map([...document.querySelectorAll(".brief details")].map((details) => [details, details.open]));
const folded = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'");
function sift() {
  const [search, actor, kind] = ["search", "actor", "kind"].map((id) => document.getElementById(id)?.value ?? "");
  const words = folded(search).split(/\s+/).filter(Boolean);
  const isSifting = Boolean(words.length || actor || kind);
  const fits = (element) => {
    if (actor && element.dataset.actor !== actor) return false;
    if (kind && !element.dataset.kinds.split("|").includes(kind)) return false;
    element.said ??= folded([...element.querySelectorAll(".quoted, .said, td:first-child")].map((part) => part.textContent).join(" "));
    return words.every((word) => element.said.includes(word));
  };
  for (const element of document.querySelectorAll(".sifted")) element.hidden = !fits(element);
  for (const node of document.querySelectorAll(".node")) node.classList.toggle("aside", !fits(node));
  for (const part of document.querySelectorAll(".brief .part")) part.hidden = !part.querySelector(".sifted:not([hidden])");
  for (const [details, wasOpen] of wereOpen) details.open = wasOpen || (details.matches(".part") ? isSifting : words.length > 0);
  const sections = [...document.querySelectorAll("main > section")];
  for (const section of sections) {
    section.hidden = isSifting && sections.length > 1 && !section.querySelector(".node:not(.aside), .sifted:not([hidden])");
  }
  const [all, left, what] = document.querySelector(".all-claims")
    ? ["tr.sifted", "tr.sifted:not([hidden])", "claims"]
    : [".node", ".node:not(.aside)", "claims and premises"];
  const count = (selector) => document.querySelectorAll(selector).length.toLocaleString("en");
  document.getElementById("sifted").textContent = isSifting ? `${count(left)} of ${count(all)} ${what}` : "";
}
if (tools) {
  tools.hidden = false;
  tools.addEventListener("input", sift);
}
addEventListener("beforeprint", () => wereOpen.forEach((_, details) => (details.open = true)));
