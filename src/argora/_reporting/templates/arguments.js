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
  const link = event.target.closest("a.marked, a.node");
  if (!link) return;
  event.preventDefault();
  const id = link.hash.slice(1).replace(/-map$/, "");
  choose(id, ...(link.matches(".node") ? ["text", "map"] : ["map"]));
  history.replaceState(null, "", location.href.startsWith("about:") ? undefined : `#${id}`);
});
const follow = () => choose(location.hash.slice(1).replace(/-map$/, ""), "text", "map");
addEventListener("hashchange", follow);
addEventListener("load", follow);
