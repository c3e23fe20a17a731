// Saves a document's fields without loading a new page, so that no key pressed meanwhile is lost.

import { afterSaves, isEdited } from "./edits.js";
import { say } from "./site.js";

const form = document.getElementById("fields");

let clashes = 0;
let underWay = new Map(); // the edits of the last save, until it is answered

export const fieldNames = () => [...form.querySelectorAll(".field")].map((row) => row.dataset.field);
export const inputsOf = (name) => [form.elements[name], form.elements[`place.${name}`]];
export const isChanged = (name) => inputsOf(name).some(isEdited);

const valuesOf = (name) => inputsOf(name).map((input) => input.value);
const editsNow = () => new Map(fieldNames().filter(isChanged).map((name) => [name, valuesOf(name)]));
const editsSince = (sent) => new Map([...editsNow()].filter(([name, values]) => String(values) !== String(sent.get(name))));

export const hasUnsentEdits = () => editsSince(underWay).size > 0;

// Sends the edits as they are now, and confirms the field `confirmed`, if any. The form gets the
// event `answered` once it shows the outcome.
export function save(confirmed) {
  if (!confirmed && !hasUnsentEdits()) return;
  const [edits, clashesSeen] = [editsNow(), clashes];
  underWay = edits;
  document.getElementById("messages").replaceChildren();
  afterSaves(async () => {
    if (clashes === clashesSeen) await send(edits, confirmed); // nobody saves over a clash unseen
    if (underWay === edits) underWay = new Map();
  });
}

async function send(edits, confirmed) {
  const body = new URLSearchParams([...new FormData(form)].filter(([name]) => /^(shown|active)/.test(name)));
  body.set("confirm", confirmed);
  for (const [name, [text, place]] of edits) {
    body.set(name, text);
    body.set(`place.${name}`, place);
  }
  let response, answer;
  try {
    response = await fetch(form.action, { method: "POST", body });
    answer = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return say("Nothing is saved, because the server does not answer. Is deepform review still running?");
  }
  if (!answer.getElementById(form.id)) return say(`Nothing is saved. ${answer.querySelector(".empty p")?.textContent ?? ""}`);
  if (response.status === 409) clashes++;
  show(answer, edits);
  form.dispatchEvent(new CustomEvent("answered", { detail: { isSaved: response.ok } }));
  history.replaceState(null, "", response.ok ? response.url : location.href);
}

// Takes over the answer's parts, and keeps whatever was typed after `sent`.
function show(answer, sent) {
  const later = editsSince(sent);
  const seen = new FormData(form);
  const focused = form.contains(document.activeElement) ? document.activeElement : null;
  for (const part of answer.querySelectorAll("[data-refreshed]")) {
    document.getElementById(part.id)?.replaceChildren(...part.childNodes);
  }
  for (const [name, values] of later) {
    inputsOf(name).forEach((input, index) => input && (input.value = values[index]));
    // If someone else has changed it meanwhile, the next save must still clash.
    if (!sent.has(name)) form.elements[`shown.${name}`].value = seen.get(`shown.${name}`);
  }
  const box = focused && form.elements[focused.name];
  box?.focus({ preventScroll: true });
  if (later.has(box?.name)) box.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  else box?.select();
}
