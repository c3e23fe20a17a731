// What every view shares: messages, dropping a PDF, the reviewer's name and local times.

import "./edits.js";
import "./keys.js";
import "./visit.js";

const messages = document.getElementById("messages");

export function say(message) {
  const line = Object.assign(document.createElement("p"), { className: "error", textContent: message });
  messages.replaceChildren(line);
}

// Null if it fails, as it also does when the page is left meanwhile.
export async function fetchJson(url) {
  try {
    const response = await fetch(url);
    if (response.ok) return await response.json();
    say("Part of this page could not be loaded. Try reloading it.");
  } catch {}
  return null;
}

addEventListener("click", ({ target }) => {
  if (target.closest("a, button, input") || String(getSelection())) return;
  target.closest("tr")?.querySelector("a[data-row]")?.click();
});

const veil = document.getElementById("veil");
const pdf = document.getElementById("pdf");

function sendPdf() {
  const [file] = pdf.files;
  const { mostMb } = pdf.dataset;
  veil.hidden = true;
  if (!file) return;
  if (file.size > mostMb * 1e6) return say(`${file.name} is too large. A PDF may be up to ${mostMb} MB.`);
  pdf.form.requestSubmit();
}

pdf.form.addEventListener("formdata", () => {
  veil.textContent = `Reading ${pdf.files[0].name}…`;
  veil.hidden = false;
});
pdf.addEventListener("change", sendPdf);
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  veil.hidden = false;
});
veil.addEventListener("dragleave", () => (veil.hidden = true));
addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  veil.hidden = true;
  if (files.length > 1) return say("Drop one PDF at a time.");
  pdf.files = files;
  sendPdf();
});

// The request is synchronous, so that the click that leaves the box already has the new name.
const who = document.querySelector(".who");
who.addEventListener("change", () => {
  const request = new XMLHttpRequest();
  request.open("POST", who.action, false);
  request.send(new FormData(who));
});
who.addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
});

// The server never sees the part of an address that holds a view of spending.
const undo = document.getElementById("undo");
undo.addEventListener("submit", () => (undo.action += location.hash));

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length === 1) return;
  event.preventDefault();
  history.back();
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

export function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}
showLocalTimes();

// New totals replace the page by themselves, unless someone has begun to use it.
const KEPT_MESSAGES = "deepform-messages";
messages.insertAdjacentHTML("beforeend", sessionStorage.getItem(KEPT_MESSAGES) ?? "");
sessionStorage.removeItem(KEPT_MESSAGES);
const counting = document.getElementById("counting");
if (counting) {
  let isInUse = false;
  counting.addEventListener("click", () => location.reload());
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (isInUse = true));
  const check = async () => {
    if ((await fetchJson(counting.dataset.url)) !== false) setTimeout(check, 700);
    else if (isInUse) counting.textContent = "Show the new totals";
    else {
      sessionStorage.setItem(KEPT_MESSAGES, messages.innerHTML); // they may hold an Undo button
      location.reload();
    }
  };
  check();
}
