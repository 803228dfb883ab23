// Small helpers for the page. Users' text goes in only as text; HTML comes only from the server, escaped.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => ($("#toast").textContent = ""), 8000);
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export async function post(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return fetch(route, { method: "POST", headers, body: body instanceof Blob ? body : JSON.stringify(body), signal });
}

export function stored(store, key, value) {
  try {
    return value === undefined ? JSON.parse(store.getItem(key)) : store.setItem(key, JSON.stringify(value));
  } catch {
    return null; // the store is full or turned off, and the address still has the scenario
  }
}

// The name and the text of the file that was picked. The server works out its encoding, or reads it as a sheet.
export async function read(input) {
  const [file] = input.files;
  if (!file) return null;
  const sheet = input.dataset.into ? file.name.split(".").pop() : "";
  const reply = await post(`read?${new URLSearchParams({ sheet })}`, file.slice(0, 2 ** 21)).then(
    (response) => response.json(),
    () => ({ refusal: "the workbench is out of touch with sim explore." }),
  );
  input.value = "";
  if (reply.refusal) toast(`${file.name}: ${reply.refusal}`);
  return reply.refusal ? null : { name: file.name.replace(/\.\w+$/, ""), text: reply.text.replace(/\r\n?/g, "\n") };
}

// Makes the controls like the new HTML in place, so that the focus, the caret and the open folds stay.
// A box for which `isTyping` holds is ahead of the HTML, and keeps what it has.
export function patch(root, html, isTyping) {
  const template = make("template", { innerHTML: html });
  patchChildren(root, template.content);
  for (const box of $$("input:not(.more), select, textarea", root)) {
    if (isTyping(box)) continue;
    const value = box.dataset.value ?? box.defaultValue;
    if (box.type === "checkbox") box.checked = box.defaultChecked;
    else if (box.value !== value) box.value = value;
  }
}

function patchChildren(old, fresh) {
  const olds = [...old.childNodes];
  const news = [...fresh.childNodes];
  olds.slice(news.length).forEach((node) => node.remove());
  news.forEach((node, place) => {
    const own = olds[place];
    if (!own) return old.append(node);
    if (own.isEqualNode(node)) return;
    if (own.nodeName !== node.nodeName || !own.attributes) return own.replaceWith(node);
    const opens = node.hasAttribute("data-alert") && !own.hasAttribute("data-alert");
    if (own.nodeName === "DETAILS") node.open = own.open || opens;
    for (const name of own.getAttributeNames()) if (!node.hasAttribute(name)) own.removeAttribute(name);
    for (const { name, value } of node.attributes) if (own.getAttribute(name) !== value) own.setAttribute(name, value);
    patchChildren(own, node);
  });
}

export function reveal(element) {
  for (let fold = element; (fold = fold?.closest("details")); fold = fold.parentElement) fold.open = true;
  element?.scrollIntoView({ block: "center" });
  element?.focus();
}
