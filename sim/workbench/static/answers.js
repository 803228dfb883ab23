// Shows the answer to one request. Asking again aborts the last request, so a late answer cannot be shown.

import { $, $$, make, post, save } from "./page.js";

let running = new AbortController();

// What is shown is for an older document from here on.
export function outdate() {
  running.abort();
  running = new AbortController();
  $("#working").hidden = true;
  for (const part of [$("#answer"), ...$$("#pictures img")]) part.ariaBusy = "true";
}

export function say(lines, className = "", ...more) {
  $("#figures").replaceChildren(...lines.map((line) => make("p", { className }, line)), ...more);
  $("#pictures").replaceChildren();
  $("#downloads").replaceChildren();
  $("#answer").ariaBusy = "false";
}

export function cancel(again) {
  outdate();
  say(["Cancelled."], "", make("button", { onclick: again }, "Start again"));
}

// `page` has what the buttons of an answer do: download(name), use(text) and showFault(). Throws if out of touch.
export async function answer(request, query, page) {
  if (!query.download) outdate();
  const { signal } = running;
  $("#working").hidden = false;
  $("#working progress").removeAttribute("value");
  try {
    const narrow = innerWidth < 800 && { narrow: "" };
    const response = await post(`answer?${new URLSearchParams({ ...query, ...narrow })}`, request, signal);
    if (!response.ok) return say([`The workbench refused this: ${response.statusText}.`], "fault");
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; ) {
      const { value, done } = await reader.read();
      if (signal.aborted) return;
      if (done) throw new Error("The answer was cut short.");
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) {
        if (message.done) return;
        show(message, page);
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    if (!signal.aborted) $("#working").hidden = true;
  }
}

function show(message, page) {
  const pictures = $("#pictures");
  if (message.progress) $("#working progress").value = message.progress;
  if (message.waiting) say(message.waiting);
  if (message.faults) {
    const isInScenario = $("#controls .fault") || $("#unreadable").textContent;
    say(message.faults, "fault", isInScenario ? make("button", { onclick: page.showFault }, "Show me where") : "");
  }
  if (message.html) {
    const button = (words, onclick) => make("button", { onclick }, words);
    $("#figures").innerHTML = message.html;
    if (message.offer) $("#figures").prepend(button(message.offer[0], () => page.use(message.offer[1])));
    $("#downloads").replaceChildren(...message.downloads.map((name) => button(`Download ${name}`, () => page.download(name))));
    $$("img", pictures).slice(message.pictures).forEach((image) => image.remove());
    // Room is kept for the pictures to come, so that a button does not move from under the pointer.
    while (pictures.children.length < message.pictures) pictures.append(make("img", { alt: "The figures, drawn", ariaBusy: "true" }));
    $("#answer").ariaBusy = "false";
    $("#working").hidden = true;
  }
  if (message.picture) {
    Object.assign(pictures.children[message.place], { src: `data:image/png;base64,${message.picture}`, ariaBusy: "false" });
  }
  if (message.file) save(message.name, Uint8Array.from(atob(message.file), (letter) => letter.charCodeAt(0)));
}
