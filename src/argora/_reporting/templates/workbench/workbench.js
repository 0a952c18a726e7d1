"use strict";
// The server draws every screen. This sends what the data- attributes describe, then fetches the screen again.
const byId = (id) => document.getElementById(id);
const project = () => byId("screen").dataset;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const RUN_FILES = ["summary.json", "responses.jsonl", "scorers.safetensors", "code-frame.json"];

let fading;
function tell(id, message) {
  for (const other of document.querySelectorAll("#said, #fault")) other.textContent = "";
  document.querySelector("dialog .warning[role=alert]")?.remove();
  const form = id === "fault" && document.querySelector("dialog[open] form");
  if (form) {
    const note = Object.assign(document.createElement("p"), { className: "warning", role: "alert", textContent: message });
    form.lastElementChild.before(note);
  } else byId(id).textContent = message;
  clearTimeout(fading);
  if (id === "said") fading = setTimeout(() => (byId(id).textContent = ""), 4000);
}

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The workbench does not answer. Start `argora serve` again; your confirmed edits are saved.");
  });
  if (response.ok) return response;
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  const message = isJson ? JSON.parse(text).error : parse(text).querySelector(".warning")?.textContent;
  if (response.status === 409) await showKeepingTyped();
  throw new Error((message ?? `Something went wrong (${response.status}).`) + (response.status === 409 ? " This is the latest version." : ""));
}
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const json = async (address, options) => (await request(address, options)).json();
const send = (method, address, body) => json(address, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
const post = (address, body) => send("POST", address, body);
const postAt = (path, body) => post(project().api + path, { revision: Number(project().revision), ...body });
const addressOf = (name) => `/projects/${encodeURIComponent(name)}`;
const upload = async (file, query) => (await json(`/api/uploads?${new URLSearchParams({ name: file.name, ...query })}`, { method: "POST", body: file })).upload;

// The field that is being typed in stays where it is, with its caret. All around it is replaced.
function graft(old, fresh, field) {
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old === field) return;
  const holds = (node) => node.id === field.id || node.querySelector?.(`#${field.id}`);
  const [kept, later] = [[...old.childNodes].find(holds), [...fresh.childNodes]];
  const place = later.findIndex(holds);
  for (const node of [...old.childNodes]) if (node !== kept) node.remove();
  kept.before(...later.slice(0, place));
  kept.after(...later.slice(place + 1));
  graft(kept, later[place], field);
}

// After a conflict the page is brought up to date, and what was typed is there for another try.
async function showKeepingTyped() {
  const dialog = document.querySelector("#screen dialog[open]:has(form[data-kind])");
  const typed = [...(dialog?.querySelectorAll("[name]") ?? [])].map(({ name, value }) => [name, value]);
  await show();
  if (!dialog) return;
  if (byId(dialog.id)) {
    const fields = byId(dialog.id).querySelector("form").elements;
    for (const [name, value] of typed) if (fields[name]) fields[name].value = value;
  } else byId("screen").append((dialog.close(), dialog));
  byId(dialog.id).showModal();
}

async function show(address) {
  const page = parse(await (await request(address ?? location.href)).text());
  const [focus, side] = [document.activeElement?.id, byId("side")];
  const [view, scroll] = [side?.dataset.view, side?.scrollTop];
  if (address) history.pushState(null, "", address);
  const field = document.activeElement;
  if (!address && field.matches("input[data-submit]:not([type=checkbox])") && page.getElementById(field.id)) graft(byId("screen"), page.getElementById("screen"), field);
  else byId("screen").replaceWith(page.getElementById("screen"));
  document.title = page.title;
  if (side && byId("side")?.dataset.view === view) byId("side").scrollTop = scroll;
  else if (byId("side") && getComputedStyle(byId("side")).position === "static") byId("side").scrollIntoView();
  // Enter must go on meaning "Save and next".
  if (!byId("next")) byId(focus)?.focus({ preventScroll: true });
  restoreTicks();
  localTimes();
}

function localTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

function withQuery(changes) {
  const address = new URL(location.href);
  for (const [name, value] of new URLSearchParams(changes)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  return address;
}

async function save(path, body, query) {
  const saved = await postAt(path, body);
  if (query) history.replaceState(null, "", withQuery(query));
  await show();
  tell("said", saved.description);
}

// With `stay`, the page stays as it is. Returns whether the job was done.
async function follow(job, { stay = false } = {}) {
  const dialog = byId("working");
  byId("cancel").onclick = () => json(`/api/jobs/${job.id}`, { method: "DELETE" });
  dialog.onclose = () => dialog.showModal();
  dialog.showModal();
  try {
    while (["running", "cancelling"].includes(job.state)) {
      const isCounted = job.total > 1;
      byId("stage").textContent = job.state === "running" ? `${job.stage}…` : "Stopping…";
      byId("amount").textContent = isCounted ? `${Math.floor((100 * job.done) / job.total)}%` : "\u00a0";
      if (isCounted) dialog.querySelector("progress").value = job.done / job.total;
      else dialog.querySelector("progress").removeAttribute("value");
      await pause(200);
      job = await json(`/api/jobs/${job.id}`);
    }
    if (job.state === "done" && !stay) {
      await show(addressOf(job.project) + job.screen);
      scrollTo(0, 0);
    }
  } finally {
    dialog.onclose = null;
    dialog.close();
  }
  if (job.state === "failed") throw new Error(job.error);
  if (job.state !== "done") tell("said", "Cancelled. Nothing was changed.");
  else if (!job.screen && !byId("undo").disabled) tell("said", byId("undo").title);
  return job.state === "done";
}

async function values(fields) {
  const found = {};
  for (const field of fields) {
    if ("list" in field.dataset) found[field.name] = [...(found[field.name] ?? []), ...(field.checked ? [field.value] : [])];
    else if (field.type === "radio") found[field.name] ??= field.checked ? field.value : null;
    else if (field.type === "checkbox") found[field.name] = field.checked;
    else if (field.type === "file") found[field.name] = field.files[0] ? await upload(field.files[0]) : null;
    else if ("lines" in field.dataset) found[field.name] = field.value.split("\n").filter((line) => line.trim());
    else if (field.type === "number") found[field.name] = field.value ? field.valueAsNumber : null;
    else if (field.value !== "") found[field.name] = "json" in field.dataset ? JSON.parse(field.value) : field.value;
  }
  return found;
}

// What adding a file would do is shown first. Users' text goes in only as text.
let planned;
async function showPlan(answers) {
  const [plan, dialog] = [await postAt("/answers/plan", { answers }), byId("plan")];
  const element = (tag, ...children) => {
    const made = Object.assign(document.createElement(tag), { dir: "auto" });
    made.append(...children);
    return made;
  };
  planned = answers;
  for (const count of dialog.querySelectorAll("[data-count]")) count.textContent = plan[count.dataset.count].toLocaleString("en");
  for (const part of dialog.querySelectorAll("[data-list-of]")) part.hidden = part.disabled = !plan[part.dataset.listOf].length;
  dialog.querySelector("[data-list-of=missing_groups] span").textContent = plan.missing_groups.join(", ");
  dialog.querySelector("ul").replaceChildren(...plan.added_texts.map((text) => element("li", text)));
  const cells = (row) => [row.id, row.before, row.after].map((text) => element("td", text));
  dialog.querySelector("tbody").replaceChildren(...plan.changed_rows.map((row) => element("tr", ...cells(row))));
  dialog.querySelector("form").reset();
  dialog.querySelector("[value=keep]").checked = !plan.may_be_others;
  dialog.showModal();
}

const droppedPaths = new WeakMap();
const pathOf = (file) => (droppedPaths.get(file) || file.webkitRelativePath || file.name).split("/").filter(Boolean);

async function uploadFolder(files) {
  let key;
  const shown = files.filter((file) => !pathOf(file).some((part) => part.startsWith(".")));
  for (const [done, file] of shown.entries()) {
    const [first, ...rest] = pathOf(file);
    tell("said", `Reading file ${done + 1} of ${shown.length}…`);
    key = await upload(file, { name: rest.join("/") || first, ...(key ? { into: key } : { folder: rest[0] ? first : "documents" }) });
  }
  return key;
}

async function filesIn(entry) {
  const asked = (ask) => new Promise(ask);
  if (entry.isFile) {
    const file = await asked((...callbacks) => entry.file(...callbacks));
    droppedPaths.set(file, entry.fullPath);
    return [file];
  }
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await asked((...callbacks) => reader.readEntries(...callbacks))).length; ) {
    for (const inner of some) files.push(...(await filesIn(inner)));
  }
  return files;
}

async function take(kind, files) {
  if (!files.length) return;
  tell("said", "Reading the file…");
  if (kind === "run") {
    const own = files.filter((file) => RUN_FILES.includes(file.name) && file.webkitRelativePath.split("/").length === 2);
    const uploads = await Promise.all(own.map((file) => upload(file)));
    return follow(await post("/api/runs", { name: files[0].webkitRelativePath.split("/")[0], uploads }));
  }
  const query = { upload: await (files[1] || pathOf(files[0])[1] ? uploadFolder(files) : upload(files[0])) };
  if (project().name) query.project = project().name;
  await show(`/columns?${new URLSearchParams(query)}`);
  tell("said", "");
}

async function download(link) {
  if (link.dataset.download && !(await follow(await postAt(link.dataset.download), { stay: true }))) return;
  tell("said", "Preparing the file…");
  const content = URL.createObjectURL(await (await request(`${link.href}?revision=${project().revision}`)).blob());
  Object.assign(document.createElement("a"), { href: content, download: `${project().name}-${link.textContent}` }).click();
  setTimeout(() => URL.revokeObjectURL(content), 60000);
  tell("said", "");
}

async function open({ open: id, fill, suggest }) {
  const form = byId(id).querySelector("form");
  form.reset();
  form.querySelector(".warning")?.remove();
  for (const [name, value] of Object.entries(JSON.parse(fill ?? "{}"))) form.elements[name].value = value ?? "";
  if (suggest) form.querySelector("textarea").value = (await json(project().api + suggest)).join("\n");
  byId(id).showModal();
}

// A setting that was not saved must not stay on the page: the next download would not follow it.
function showStoredSettings() {
  for (const form of document.querySelectorAll("form[data-kind=configure]")) form.reset();
}

// Ticks that are not saved yet are still there after a look at someone else.
const drafts = new Map();
const ticks = () => [...document.querySelectorAll(".ticks input")];
const sampled = () => document.querySelector("[data-draft]")?.dataset.draft;
function restoreTicks() {
  if (drafts.has(sampled())) for (const tick of ticks()) tick.checked = drafts.get(sampled()).includes(tick.value);
}

function findCode() {
  const plain = (text) => text.normalize("NFKD").replace(/[^\p{L}\p{N} ]/gu, "").toLowerCase();
  const [terms, labels] = [plain(byId("find-code").value).split(" ").filter(Boolean), ticks().map((tick) => tick.parentElement)];
  for (const label of labels) label.hidden = !terms.every((term) => plain(`${label.lastElementChild.textContent} ${label.title}`).includes(term));
  const first = terms.length ? labels.find((label) => !label.hidden) : null;
  for (const label of labels) label.classList.toggle("first", label === first);
  return first;
}

// One thing at a time. A key pressed too early is dropped, so that it cannot decide an answer that no one has seen.
// Work that waits its turn is dropped if what it waits for fails.
let working = null;
function act(work, { waits = false } = {}) {
  if (working && !waits) return;
  document.body.classList.add("busy");
  const mine = (working = Promise.resolve(working).then(work));
  mine
    .catch((error) => {
      showStoredSettings();
      tell("fault", error.message);
    })
    .finally(() => {
      if (working !== mine) return;
      working = null;
      document.body.classList.remove("busy");
    });
}

addEventListener("click", (event) => {
  const target = event.target.closest("button, a");
  if (!target || event.ctrlKey || event.metaKey) return;
  const data = target.dataset;
  const work =
    (data.edit && (() => save("/edits", { edit: JSON.parse(data.edit) }))) ||
    (data.post && (() => save(data.post))) ||
    (data.job && (async () => follow(await postAt(data.job, JSON.parse(data.body ?? "{}"))))) ||
    (data.copy && (() => post(`/api${addressOf(data.copy)}/copies`).then(() => show()))) ||
    ("close" in data && (() => target.closest("dialog").close())) ||
    (data.go && (() => show(withQuery(data.go)))) ||
    (data.open && (() => open(data))) ||
    ("swap" in data && (() => show(target.href))) ||
    ("download" in data && (() => download(target)));
  if (!work) return;
  event.preventDefault();
  act(work, { waits: "download" in data || "swap" in data || "job" in data });
});

addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const { kind, begin, then, after, draft } = event.target.dataset;
  if (kind === "configure") return document.activeElement.blur();
  const submit = async () => {
    const given = await values(event.target.querySelectorAll("[name]"));
    if (kind) return save("/edits", { edit: { kind, ...given } }, then ? { key_point: given[then], offset: "" } : after).then(() => drafts.delete(draft));
    if (begin === "rename") return send("PUT", `/api${addressOf(given.project)}/title`, { title: given.title }).then(() => show());
    if (begin === "delete") return send("DELETE", `/api${addressOf(given.project)}`).then(() => show());
    if (begin === "project") return follow(await post("/api/projects", given));
    if (begin === "answers") return showPlan(given);
    if (begin === "addition") {
      byId("plan").close();
      return follow(await postAt("/answers", { answers: planned, ...given }));
    }
    return show(withQuery({ search: given.search ?? "", offset: "" }));
  };
  act(submit);
});

addEventListener("change", ({ target }) => {
  if (target.dataset.upload) {
    const files = [...target.files];
    target.value = "";
    act(() => take(target.dataset.upload, files));
  } else if (target.dataset.query) {
    target.blur();
    act(() => show(withQuery({ [target.dataset.query]: target.value, offset: "" })), { waits: true });
  } else if ("submit" in target.dataset) {
    const [given, fault] = [values([target]), target.validationMessage];
    const store = async () => {
      if (fault) throw new Error(`That was not saved. ${fault}`);
      await save("/edits", { edit: { kind: "configure", ...(await given) } });
    };
    act(store, { waits: true });
  } else if (target.closest(".ticks")) {
    drafts.set(sampled(), ticks().filter((tick) => tick.checked).map((tick) => tick.value));
  }
});
addEventListener("input", ({ target }) => target.id === "find-code" && findCode());

// A key can be two letters, of which `begun` is the first.
let begun = "";
addEventListener("keydown", (event) => {
  if (event.target.id === "find-code" && ["Enter", "Escape"].includes(event.key)) {
    event.preventDefault();
    if (event.key === "Enter") findCode()?.firstElementChild.click();
    event.target.value = "";
    findCode();
    return event.target.blur();
  }
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select") || document.querySelector("dialog[open]");
  if (event.repeat && event.key === "Enter" && !isTyping) event.preventDefault();
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
  if ((event.key === "Enter" && event.target.matches("a, button, summary")) || event.target.matches(".scroll")) return;
  const [keyed, typed] = [[...document.querySelectorAll("[data-key]")], begun + event.key.toLowerCase()];
  const target = keyed.find((one) => one.dataset.key.toLowerCase() === typed);
  begun = !target && keyed.some(({ dataset: { key } }) => key.length === 2 && key[0] === typed) ? typed : "";
  if (!target) return;
  event.preventDefault();
  if (!working) target[target.type === "search" ? "focus" : "click"]();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name !== "drop" || !document.querySelector("[data-upload=answers]")) return;
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    act(async () => take("answers", (await Promise.all(dropped.map((one) => (one instanceof File ? one : filesIn(one))))).flat()));
  });
}
addEventListener("popstate", () => act(() => show(), { waits: true }));
history.replaceState(null, "", withQuery({ token: "" }));
localTimes();
// A job goes on when its page is reloaded.
json("/api/jobs").then((jobs) => jobs.filter((job) => job.screen !== null).forEach((job) => act(() => follow(job), { waits: true })));
