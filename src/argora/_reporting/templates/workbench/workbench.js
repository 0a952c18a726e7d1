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
  if (response.status === 409) await show();
  throw new Error((message ?? `Something went wrong (${response.status}).`) + (response.status === 409 ? " This is the latest version." : ""));
}
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const json = async (address, options) => (await request(address, options)).json();
const post = (address, body) => json(address, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
const postAt = (path, body) => post(project().api + path, { revision: Number(project().revision), ...body });
const upload = async (file) => (await json(`/api/uploads?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file })).upload;

async function show(address) {
  const page = parse(await (await request(address ?? location.href)).text());
  const [focus, side] = [document.activeElement?.id, byId("side")];
  const [view, scroll] = [side?.dataset.view, side?.scrollTop];
  if (address) history.pushState(null, "", address);
  byId("screen").replaceWith(page.getElementById("screen"));
  document.title = page.title;
  if (side && byId("side")?.dataset.view === view) byId("side").scrollTop = scroll;
  else if (byId("side") && getComputedStyle(byId("side")).position === "static") byId("side").scrollIntoView();
  // Enter must go on meaning "Save and next".
  if (!byId("next")) byId(focus)?.focus({ preventScroll: true });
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

async function save(path, body) {
  const saved = await postAt(path, body);
  await show();
  tell("said", saved.description);
}

async function follow(job) {
  const dialog = byId("working");
  byId("cancel").onclick = () => json(`/api/jobs/${job.id}`, { method: "DELETE" });
  dialog.oncancel = (event) => event.preventDefault();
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
    if (job.state === "done") {
      await show(`/projects/${encodeURIComponent(job.project)}`);
      scrollTo(0, 0);
    }
  } finally {
    dialog.close();
  }
  if (job.state === "failed") throw new Error(job.error);
  tell("said", job.state === "done" ? (byId("undo").disabled ? "" : byId("undo").title) : "Cancelled. Nothing was changed.");
}

async function values(fields) {
  const found = {};
  for (const field of fields) {
    if ("list" in field.dataset) found[field.name] = [...(found[field.name] ?? []), ...(field.checked ? [field.value] : [])];
    else if (field.type === "radio") found[field.name] ??= field.checked ? field.value : null;
    else if (field.type === "checkbox") found[field.name] = field.checked;
    else if (field.type === "file") found[field.name] = field.files[0] ? await upload(field.files[0]) : null;
    else if ("lines" in field.dataset) found[field.name] = field.value.split("\n").filter((line) => line.trim());
    else if (field.type === "number") found[field.name] = field.valueAsNumber;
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

async function take(kind, files) {
  if (!files.length) return;
  tell("said", "Reading the file…");
  if (kind === "run") {
    const own = files.filter((file) => RUN_FILES.includes(file.name) && file.webkitRelativePath.split("/").length === 2);
    const uploads = await Promise.all(own.map(upload));
    return follow(await post("/api/runs", { name: files[0].webkitRelativePath.split("/")[0], uploads }));
  }
  const query = { upload: await upload(files[0]), ...(project().name ? { project: project().name } : {}) };
  await show(`/columns?${new URLSearchParams(query)}`);
  tell("said", "");
}

async function download(link) {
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
    (data.job && (async () => follow(await postAt(data.job)))) ||
    (data.go && (() => show(withQuery(data.go)))) ||
    (data.open && (() => open(data))) ||
    ("swap" in data && (() => show(target.href))) ||
    ("download" in data && (() => download(target)));
  if (!work) return;
  event.preventDefault();
  act(work, { waits: "download" in data || "swap" in data });
});

addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const { kind, begin } = event.target.dataset;
  if (kind === "configure") return document.activeElement.blur();
  const send = async () => {
    const given = await values(event.target.querySelectorAll("[name]"));
    if (kind) return save("/edits", { edit: { kind, ...given } });
    if (begin === "project") return follow(await post("/api/projects", given));
    if (begin === "answers") return showPlan(given);
    if (begin === "addition") {
      byId("plan").close();
      return follow(await postAt("/answers", { answers: planned, ...given }));
    }
    return show(withQuery({ search: given.search ?? "", offset: "" }));
  };
  act(send);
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
    const send = async () => {
      if (fault) throw new Error(`That was not saved. ${fault}`);
      await save("/edits", { edit: { kind: "configure", ...(await given) } });
    };
    act(send, { waits: true });
  }
});

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select") || document.querySelector("dialog[open]");
  if (event.repeat && event.key === "Enter" && !isTyping) event.preventDefault();
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key.toLowerCase() === event.key.toLowerCase());
  if (!target) return;
  event.preventDefault();
  if (!working) target.click();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    const files = [...event.dataTransfer.files];
    if (name === "drop" && document.querySelector("[data-upload=answers]")) act(() => take("answers", files));
  });
}
addEventListener("popstate", () => act(() => show(), { waits: true }));
history.replaceState(null, "", withQuery({ token: "" }));
localTimes();
