"use strict";
// The server draws every screen, selections included. This sends what the data- attributes describe, and swaps in the answer.
const one = (selector) => document.querySelector(selector);
const state = () => one("#screen").dataset;
const FIELDS = "#actor, #number";
const MINED = ["mining.json", "arguments.jsonl"];

function say(message, where = "#said") {
  one("#said").textContent = one("#fault").textContent = "";
  one(where).textContent = message;
  clearTimeout(say.timer);
  say.timer = setTimeout(() => (one("#said").textContent = ""), 4000);
}

// JSON for a route, and a document for a page.
async function ask(address, method = "GET", body = undefined) {
  const isPlain = !body || body instanceof Blob;
  const sent = isPlain ? { method, body } : { method, body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  let reply;
  try {
    reply = await fetch(address, sent);
  } catch {
    throw new Error("The workbench does not answer. Start `argora serve` again; your corrections are saved.");
  }
  const isJson = reply.headers.get("content-type")?.includes("json");
  const answer = isJson ? await reply.json() : new DOMParser().parseFromString(await reply.text(), "text/html");
  if (reply.ok) return answer;
  if (reply.status === 409) {
    await draw(location.href);
    throw new Error("These documents were changed in another tab, so this was not done. This is the latest version.");
  }
  throw new Error((isJson ? answer.error : answer.querySelector(".warning")?.textContent) ?? `Something went wrong (${reply.status}).`);
}
const change = (path, body) => ask(state().api + path, "POST", { revision: Number(state().revision), ...body });

// The text does not scroll under the mouse.
async function draw(address, { byMouse = false } = {}) {
  const page = await ask(address);
  const [focused, scroll] = [document.activeElement, one("#panel")?.scrollTop];
  // Moving within a document is no step for the Back button.
  const isElsewhere = new URL(address, location.href).pathname !== location.pathname;
  history[isElsewhere ? "pushState" : "replaceState"](null, "", address);
  one("#screen").replaceWith(page.querySelector("#screen"));
  document.title = page.title;
  one("#fault").textContent = "";
  const same = focused.id && document.getElementById(focused.id);
  (same && !same.disabled && !isElsewhere ? same : one("#here"))?.focus({ preventScroll: true });
  if (scroll && one("#panel")) one("#panel").scrollTop = scroll;
  one("#told").textContent = one("[data-told]")?.textContent ?? "";
  settle(isElsewhere, byMouse);
}

function settle(isNew, byMouse) {
  if (!one("#here")) return isNew && scrollTo(0, 0);
  one("#keys").checked = usesKeys();
  const shown = one(".selected") ?? one(".chosen") ?? one("#here");
  const { top, bottom } = shown.getBoundingClientRect();
  if (byMouse) return;
  one("#here").scrollIntoView({ block: isNew || bottom < 0 || top > innerHeight ? "center" : "nearest" });
  shown.scrollIntoView({ block: "nearest" });
}

function addressOf({ document: number, paragraph, component }) {
  return number === null ? location.href : `${state().home}/${number}?${new URLSearchParams({ paragraph, ...(component && { component }) })}`;
}

async function correct(edit) {
  const saved = await change(`/documents/${state().document}/edits`, { edit });
  await draw(edit.kind === "check" ? location.href : saved.document === null ? `?component=${edit.component}` : addressOf(saved));
  say(saved.description);
}

async function revert(step) {
  const saved = await change(`/history/${step}`);
  await draw(one("#here") ? addressOf(saved) : location.href);
  say(saved.description);
}

// `work` starts a job. Until then it can report a stage of its own, and is told whether Cancel has been pressed.
class Cancelled extends Error {}
async function waitFor(work) {
  const [dialog, bar] = [one("#waiting"), one("#waiting progress")];
  let isCancelled = false;
  one("#stop").onclick = dialog.oncancel = (event) => {
    event.preventDefault();
    isCancelled = true;
  };
  const report = ({ stage, done, total }) => {
    one("#doing").textContent = isCancelled ? "Stopping…" : `${stage}…`;
    if (total > 1) bar.value = done / total;
    else bar.removeAttribute("value");
    return isCancelled;
  };
  report({ stage: "Starting" });
  dialog.showModal();
  try {
    let job = await work(report);
    while (job.state === "running" || job.state === "cancelling") {
      const method = report(job) ? "DELETE" : "GET";
      await new Promise((resolve) => setTimeout(resolve, 150));
      job = await ask(`/api/jobs/${job.id}`, method);
    }
    if (job.state === "done") return job.project;
    throw job.state === "failed" ? new Error(job.error) : new Cancelled();
  } finally {
    dialog.close();
  }
}

// Several files go up as a folder. Of a mined folder only the data does, and of any other only the documents.
async function begin(files, endings) {
  const pathOf = (file) => file.webkitRelativePath.split("/").slice(1).join("/") || file.name;
  const folder = files[0].webkitRelativePath.split("/")[0] || (files.length > 1 && "documents");
  const isDocument = (file) => !/(^|\/)\./.test(pathOf(file)) && endings.some((ending) => file.name.toLowerCase().endsWith(ending));
  if (files.some((file) => pathOf(file) === MINED[0])) files = files.filter((file) => MINED.includes(pathOf(file)));
  else if (endings) files = files.filter(isDocument);
  if (!files.length) throw new Error(`${folder} holds no documents that Argora reads: ${endings.join(", ")}.`);
  const name = await waitFor(async (report) => {
    let upload;
    for (const [done, file] of files.entries()) {
      if (report({ stage: "Copying", done, total: files.length })) throw new Cancelled();
      const query = new URLSearchParams({ name: pathOf(file), ...(upload ? { into: upload } : folder && { folder }) });
      ({ upload } = await ask(`/api/uploads?${query}`, "POST", file));
    }
    return ask("/api/corrections", "POST", { upload });
  });
  await draw(`/documents/${encodeURIComponent(name)}`);
}

// A passage that is left unchecked is passed over, until the page is loaded again.
let lastRank = 0;
async function suggest() {
  const { is_ranked: isRanked, passage } = await ask(`${state().api}/next?after=${lastRank}`);
  if (!isRanked) return waitFor(() => ask(`${state().api}/ranking`, "POST")).then(suggest);
  if (!passage) return say("Every passage is checked, but for repeated ones.");
  lastRank = passage.rank;
  await draw(addressOf(passage));
  one("#here").focus({ preventScroll: true });
}

async function remove(name) {
  const dialog = one("#deleting");
  dialog.querySelector("bdi").textContent = name;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  if (dialog.returnValue !== "delete") return;
  await ask(`/api/corrections/${encodeURIComponent(name)}`, "DELETE");
  await draw(location.href);
  say(`Deleted ${name}`);
}

async function remine() {
  await waitFor(() => change("/mining"));
  await draw(location.href);
  say(one("#undo").title);
}

function perform({ dataset: data }) {
  if (data.go) return draw(`?${data.go}`);
  if (data.edit) return correct(JSON.parse(data.edit));
  if (data.step) return revert(data.step);
  if (data.delete) return remove(data.delete);
  if ("suggest" in data) return suggest();
  if ("remine" in data) return remine();
}

// Work is done in turn. After a failure, whatever waited behind it is dropped.
let queue = null;
function enqueue(work) {
  const mine = (queue = (queue ?? Promise.resolve()).then(work));
  document.body.classList.add("busy");
  const complain = (error) => (error instanceof Cancelled ? say("Cancelled. Nothing was changed.") : say(error.message, "#fault"));
  mine.catch(complain).then(() => queue === mine && ((queue = null), document.body.classList.remove("busy")));
}

// The server counts code points, where the browser counts UTF-16 units. Only the selection's first paragraph is taken.
function selectedWords() {
  const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
  for (const paragraph of range ? document.querySelectorAll("[data-start]") : []) {
    const offset = (node, index) => {
      const before = new Range();
      before.selectNodeContents(paragraph);
      const side = before.comparePoint(node, index);
      if (side === 0) before.setEnd(node, index);
      return Number(paragraph.dataset.start) + (side < 0 ? 0 : [...before.toString()].length);
    };
    const [start, end] = [offset(range.startContainer, range.startOffset), offset(range.endContainer, range.endOffset)];
    if (start < end && range.toString().trim()) return { start, end };
  }
}

let beganInText = false;
addEventListener("mousedown", (event) => (beganInText = event.button === 0 && Boolean(event.target.closest(".paragraph"))));
addEventListener("mouseup", ({ target }) => {
  if (!beganInText) return;
  const [words, clicked, linking] = [selectedWords(), target.closest?.("#text [data-go]"), one("#text").dataset.linking];
  if (words) enqueue(() => draw(`?${new URLSearchParams(words)}`, { byMouse: true }));
  else if (linking && clicked?.dataset.id) enqueue(() => correct({ ...JSON.parse(linking), target: clicked.dataset.id }));
  else if (clicked) enqueue(() => draw(`?${clicked.dataset.go}`, { byMouse: true }));
});

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("#screen button:not(dialog *)");
  if (!button || (queue && detail > 1 && !button.dataset.go)) return;
  // After a click with the mouse, Enter must go on meaning what the panel says.
  if (detail) one("#here")?.focus({ preventScroll: true });
  enqueue(() => perform(button));
});

const usesKeys = () => localStorage.getItem("argora-keys") !== "off";
addEventListener("change", ({ target }) => {
  if (target.id === "keys") localStorage.setItem("argora-keys", target.checked ? "on" : "off");
  else if (target.id === "actor") enqueue(() => correct({ ...JSON.parse(target.dataset.label), actor: target.value }));
  else if (target.id === "number") enqueue(() => draw(`?${target.dataset.query}&number=${encodeURIComponent(target.value)}`));
  else if (target.files?.length) {
    const files = [...target.files];
    target.value = "";
    enqueue(() => begin(files, target.dataset.endings?.split(" ")));
  }
});

let isLeaving = false;
addEventListener("keydown", (event) => {
  const { target, key, shiftKey } = event;
  if (target.matches(FIELDS)) {
    if (key === "Escape") target.value = target.defaultValue;
    if ((key === "Escape" || key === "Enter") && !event.isComposing) one("#here").focus({ preventScroll: true });
    return;
  }
  const isUndo = (event.ctrlKey || event.metaKey) && key.toLowerCase() === "z";
  if (one("dialog[open]") || (!isUndo && (event.ctrlKey || event.metaKey || event.altKey || !usesKeys()))) return;
  if (key === "Enter" && target.matches("a, button")) return;
  const bare = isUndo ? "u" : key === "Backspace" ? "Delete" : key.length === 1 ? key.toLowerCase() : key;
  const owner = () => one(`[data-key="${CSS.escape((shiftKey ? "Shift+" : "") + bare)}"]`);
  if (owner()) event.preventDefault();
  else if (!queue) return;
  // A key that is held down only moves, and no paragraph is checked before it has been shown.
  const moves = bare.startsWith("Arrow") || bare === "j" || bare === "k";
  if ((event.repeat && (queue || !moves)) || (queue && bare === "y" && isLeaving)) return;
  isLeaving = (queue && isLeaving) || moves || bare === "n";
  enqueue(() => {
    const control = owner();
    if (!control || control.disabled || document.activeElement.matches(FIELDS)) return;
    if (control.matches(FIELDS)) return control.focus(), control.select();
    one("#here")?.focus({ preventScroll: true });
    return perform(control);
  });
});

addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const files = [...event.dataTransfer.files];
  const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (files.length) event.preventDefault();
  if (!files.length || !one("#files")) return;
  if (hasFolder) say("To open a folder, use “choose a folder” below.", "#fault");
  else enqueue(() => begin(files));
});
addEventListener("popstate", () => enqueue(() => draw(location.href)));

const opened = new URL(location.href);
opened.searchParams.delete("token");
history.replaceState(null, "", opened);
one("#here")?.focus({ preventScroll: true });
settle(Boolean(opened.search));
