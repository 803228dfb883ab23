// The one document, and all that changes it. Controls, figures and downloads are functions of `work.text`.

import { answer, cancel, outdate, say } from "./answers.js";
import { $, $$, make, patch, post, read, reveal, save, stored, toast } from "./page.js";

const UNDO_STEPS = 100;
const RECENT = 8;
const RETRY_MS = 1000;
const controls = $("#controls");

// `edits` wait to be made to `text`, in order. `asked` has what is typed in each form, and `id` names this work.
let work = null;
let settling = null;
let typingIn = null; // keystrokes in one box are one step to undo
const boxes = new WeakMap(); // the control that made each edit

// Keeping the work

function address() {
  const asked = { how: work.asked.how, [work.tool]: work.asked[work.tool] };
  const parts = { name: work.name, tool: work.tool, scenario: work.text, ...(work.baseline && { baseline: work.baseline }) };
  return `#${new URLSearchParams({ ...parts, asked: JSON.stringify(asked) })}`; // last, so that a cut shows
}

function keep() {
  stored(sessionStorage, work.id, work);
  clearTimeout(keep.timer); // browsers limit how often an address may change
  keep.timer = setTimeout(() => work && history.replaceState(work.id, "", address()), 150);
  if (!work.past.length) return;
  const { id, name, text, title } = work;
  const others = (stored(localStorage, "recent") ?? []).filter((own) => own.id !== id);
  stored(localStorage, "recent", [{ id, name, text, title, when: Date.now() }, ...others].slice(0, RECENT));
}

function fresh(given) {
  const baseline = stored(sessionStorage, "baseline") ?? "";
  return { id: crypto.randomUUID(), tool: "odds", asked: {}, baseline, edits: [], past: [], future: [], ...given };
}

function open(given) {
  const opened = fresh(given);
  stored(sessionStorage, opened.id, opened);
  history.pushState(opened.id, "", "#");
  arrive(opened);
}

function linked() {
  const link = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { first, name } = document.body.dataset;
  if (link.scenario === undefined) return first && !location.hash ? fresh({ name, text: first }) : null;
  let asked = {};
  try {
    asked = { ...JSON.parse(link.asked) };
  } catch {
    toast("This link may have been cut short. Check that the scenario is whole.");
  }
  const tool = $$("#tools button").some((own) => own.dataset.tool === link.tool) ? link.tool : "odds";
  return fresh({ name: link.name || "scenario", text: link.scenario, baseline: link.baseline ?? "", tool, asked });
}

function arrive(given = (history.state && stored(sessionStorage, history.state)) || linked()) {
  work = given;
  outdate();
  say([]);
  $("#start").hidden = Boolean(work);
  $("#bench").hidden = !work;
  if (!work) return offerRecent();
  history.replaceState(work.id, "", address());
  controls.replaceChildren();
  typingIn = null;
  for (const form of document.forms)
    for (const box of $$("[name]", form))
      box[box.type === "checkbox" ? "checked" : "value"] = work.asked[form.getAttribute("name")]?.[box.name] ?? "";
  $("#text").value = work.text;
  showTool();
  change({ do: "look" });
}

function offerRecent() {
  const cards = (stored(localStorage, "recent") ?? []).map(({ title, when, ...own }) => {
    const words = [make("b", {}, title ?? own.name), make("small", {}, new Date(when).toLocaleString())];
    return make("button", { onclick: () => open({ ...stored(sessionStorage, own.id), ...own }) }, ...words);
  });
  $("#recent .cards").replaceChildren(...cards);
  $("#recent").hidden = !cards.length;
  document.title = "knockout-sim";
}

// Changing the document

function change(edit, box) {
  const last = work.edits.at(-1);
  const isTyped = box && ["set", "lines", "text"].includes(edit.do);
  edit.continues = Boolean(isTyped && typingIn === box);
  if (edit.continues && last && boxes.get(last) === box) edit.continues = work.edits.pop().continues;
  typingIn = isTyped ? box : null;
  work.edits.push(edit);
  boxes.set(edit, box);
  outdate();
  keep();
  settling ??= settle();
}

// Makes the waiting edits one at a time, and then asks for the answer. Out of touch, it keeps trying.
async function settle() {
  await null;
  while (work?.edits.length) {
    const [own, edit] = [work, work.edits[0]];
    const box = boxes.get(edit);
    const steps = { undo: own.past.at(-1), redo: own.future.at(-1), text: edit.value };
    const text = steps[edit.do] ?? own.text;
    // A rename just before this edit has changed its control's keys.
    const keys = box?.isConnected && box.dataset.keys ? JSON.parse(box.dataset.keys) : edit.keys;
    let reply;
    try {
      const response = await post("edit", edit.do in steps ? { text } : { ...edit, keys, text });
      reply = response.ok ? await response.json() : failed(edit, text, `That failed: ${response.statusText}.`);
    } catch {
      await loseTouch();
      continue;
    }
    $("#lost").hidden = true;
    if (own !== work || edit !== own.edits[0]) continue; // a later keystroke has taken its place
    record(own.edits.shift(), reply.text);
    draw(reply, edit, box);
    keep();
    if (reply.opened) open({ ...reply.opened, asked: { how: work.asked.how } });
  }
  settling = null;
  if (work) ask();
}

// The controls must not go on showing what the text does not say: they are put back, or else put out of use.
function failed(edit, text, refusal) {
  if (!edit.keys) return { text, unreadable: refusal };
  change({ do: "look" });
  return { text, refusal };
}

function record(edit, text) {
  if (edit.do === "undo" || edit.do === "redo") {
    const [from, to] = edit.do === "undo" ? [work.past, work.future] : [work.future, work.past];
    if (from.pop() !== undefined) to.push(work.text);
  } else if (text !== work.text) {
    if (!edit.continues || !work.isStepOpen) work.past = [...work.past, work.text].slice(-UNDO_STEPS);
    work.future = [];
  }
  work.isStepOpen = text !== work.text || (edit.continues && work.isStepOpen);
  work.text = text;
}

async function loseTouch() {
  $("#lost").hidden = false;
  outdate();
  say([]);
  await new Promise((resume) => setTimeout(resume, RETRY_MS));
}

function draw(reply, edit, box) {
  const isWaiting = (own) => work.edits.some((each) => boxes.get(each)?.contains(own));
  const isNaming = (own) => own.dataset.do === "rename" && own === document.activeElement && own.dataset.typed;
  const isTyping = (own) => isWaiting(own) || own === typingIn || isNaming(own);
  if (reply.refusal) toast(reply.refusal);
  if (!isTyping($("#text")) && $("#text").value !== work.text) $("#text").value = work.text;
  if (reply.controls) patch(controls, reply.controls, isTyping);
  $("#unreadable").textContent = reply.unreadable ?? "";
  controls.inert = Boolean(reply.unreadable);
  if (reply.unreadable && edit.do === "look") showFault();
  work.title = reply.title ?? work.title ?? work.name;
  document.title = $("#title").textContent = work.title;
  if (reply.offers) $("#answers").dataset.offers = reply.offers.join(" ");
  $("#undo").ariaDisabled = !work.past.length;
  $("#redo").ariaDisabled = !work.future.length;
  for (const list of ["paths", "metrics", "figures", "columns", "fighters"].filter((own) => reply[own])) {
    const pairs = Array.isArray(reply[list]) ? reply[list].map((own) => [own, ""]) : Object.entries(reply[list]);
    $(`#all-${list}`).replaceChildren(...pairs.map(([value, label]) => make("option", { value, label })));
  }
  if (!reply.keys || !["add", "copy", "remove", "raise"].includes(edit.do)) return;
  const at = (keys) => $$("[data-at]", controls).find((own) => String(JSON.parse(own.dataset.at)) === String(keys));
  if (edit.do === "remove") return box?.isConnected || $("summary", at(reply.keys.slice(0, -1)) ?? controls).focus();
  const made = at(reply.keys);
  if (!made) return;
  if (edit.do === "add") for (const more of $$(":scope > .foot .more", made)) more.checked = true;
  const first = $("input, select, textarea", made);
  reveal(first);
  first?.select?.();
}

function edited(element) {
  const box = element.closest("[data-do]");
  const ticked = () => $$(":checked", box).map((own) => own.value).join("\n");
  const value = box.type === "checkbox" ? String(box.checked) : (box.value ?? ticked());
  delete box.dataset.typed;
  change({ do: box.dataset.do, keys: JSON.parse(box.dataset.keys), value }, box);
  if (box.matches("select, [type=checkbox], .ticks")) typingIn = null;
}

controls.oninput = ({ target }) => {
  if (target.dataset.do === "rename") target.dataset.typed = "true"; // half a name could be another's, so it waits
  else if (target.closest("[data-do]")) edited(target);
};
controls.onchange = ({ target }) => target.dataset.do === "rename" && edited(target);
controls.onclick = ({ target, detail }) => {
  if (detail > 1 && target.dataset.do === "remove") return; // a double click would take the next one too
  if (target.matches("button") && $("#lost").hidden) edited(target);
  if (target.matches(".label")) $("input, select, textarea", target.nextElementSibling).focus();
};
controls.onkeydown = (event) => {
  const [box, step] = [event.target, { ArrowUp: 1, ArrowDown: -1 }[event.key]];
  const number = box.value || box.placeholder;
  if (!step || box.type !== "text" || box.dataset.do !== "set" || !/^-?\d+$/.test(number)) return;
  event.preventDefault();
  box.value = Number(number) + step;
  edited(box);
};
document.addEventListener("focusout", ({ target }) => {
  if (target !== typingIn) return;
  typingIn = null;
  // An emptied rule shows the book's value again.
  if (!work.edits.length && target.type === "text") target.value = target.defaultValue;
});
$("#text").oninput = ({ target }) => change({ do: "text", value: target.value }, target);
$("#undo").onclick = () => change({ do: "undo" });
$("#redo").onclick = () => change({ do: "redo" });
document.onkeydown = (event) => {
  const step = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
  if (!work || !step || !(event.ctrlKey || event.metaKey) || event.altKey || event.target.closest("form")) return;
  event.preventDefault();
  change({ do: step });
};

// Answers

function showPane(pane) {
  document.body.dataset.pane = pane;
  for (const own of $$("#panes button")) own.ariaCurrent = own.dataset.pane === pane;
}

function showTool() {
  for (const own of $$("#tools button")) {
    own.ariaCurrent = own.dataset.tool === work.tool;
    document.forms[own.dataset.tool].hidden = own.dataset.tool !== work.tool;
  }
}

function showFault() {
  const line = /line (\d+)/.exec($("#unreadable").textContent)?.[1];
  showPane(controls.inert ? "editor" : "controls");
  if (!controls.inert) return reveal($("[aria-invalid]", controls) ?? $("summary", $(".fault", controls).closest("details") ?? controls));
  const lines = $("#text").value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  $("#text").setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  $("#text").focus();
}

const page = { showFault, download: (name) => ask({ download: name }), use: (value) => change({ do: "text", value }) };

async function ask(query = {}) {
  await settling;
  const { text, tool, asked, baseline } = work;
  const how = { ...asked.how, sampled: Boolean(asked.how?.sampled) };
  try {
    await answer({ text, tool, asked: asked[tool], ...how, ...(tool === "baseline" && { baseline }) }, query, page);
  } catch {
    await loseTouch();
    if (work && !settling) change({ do: "look" });
  }
}

function askAgain() {
  outdate();
  keep();
  if (!settling) ask();
}

for (const form of document.forms) {
  form.onsubmit = (event) => (event.preventDefault(), ask({ start: "" }));
  form.oninput = async ({ target }) => {
    if (target.dataset.into) form[target.dataset.into].value = (await read(target))?.text ?? form[target.dataset.into].value;
    work.asked[form.getAttribute("name")] = Object.fromEntries(new FormData(form));
    askAgain();
  };
}
$("#tools").onclick = ({ target }) => {
  work.tool = target.dataset.tool ?? work.tool;
  showTool();
  say([]);
  askAgain();
};
$("#pin").onclick = async () => {
  await settling;
  stored(sessionStorage, "baseline", (work.baseline = work.text));
  askAgain();
};
$("#cancel").onclick = () => cancel(() => ask({ start: "" }));

// The rest of the page

$("#panes").onclick = ({ target }) => target.dataset.pane && showPane(target.dataset.pane);
$("#skip").onclick = (event) => (event.preventDefault(), showPane("answers"), $("#tools [aria-current=true]").focus());
$("#save").onclick = async () => {
  if (work.edits.some((edit) => edit.keys) && !$("#lost").hidden) toast("The download waits for your last edits.");
  if ($("#lost").hidden || work.edits.some((edit) => edit.do !== "look")) await settling;
  save(`${work.name}.toml`, work.text);
};
$("#link").onclick = async () => {
  await settling;
  history.replaceState(work.id, "", address());
  await navigator.clipboard.writeText(location.href);
  toast("Copied. The link holds the whole scenario, and opens wherever sim explore is running.");
};
$("#home").onclick = () => {
  history.replaceState(work.id, "", address());
  history.pushState(null, "", "#start");
  arrive(null);
};
$("#upload").onclick = () => $("#file").click();
$("#file").onchange = async ({ target }) => {
  const file = await read(target);
  if (file) open(file);
};
for (const card of $$("#start [data-text]")) card.onclick = () => open({ ...card.dataset });
window.onpopstate = () => arrive();
showPane("controls");
arrive();
