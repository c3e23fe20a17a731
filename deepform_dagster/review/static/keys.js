// Keys pressed outside any text box. People also type words there by mistake, so a letter that
// saves or leaves acts only if no other character follows it at once.

const PAUSE_MS = 400;
const TEXT_BOX = "textarea, input:not([type=checkbox], [type=file])";

// A view's own keys, which come before those here. Each returns false to pass the key on.
export const viewKeys = {};
// `start()` is called before a run of characters, and `take(text, isWholeRun)` if they are text.
export const typing = {};

let run = ""; // the characters since the last pause
let lastAt = 0;
let isInWord = false;
let waiting = null;

const all = (selector) => [...document.querySelectorAll(selector)];

function moveFocus(step) {
  const rows = all("[data-row]:not(:disabled)").filter((row) => getComputedStyle(row).visibility === "visible");
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
}

function stopWaiting({ acts }) {
  if (!waiting) return;
  const { control, timer } = waiting;
  waiting = null;
  clearTimeout(timer);
  control.classList.remove("pressed");
  if (acts) control.click();
}

function operate(control, { key, repeat }) {
  if (control.matches(TEXT_BOX)) return control.select();
  if (repeat || waiting) return; // a held key must not accept one unseen document after another
  control.classList.add("pressed");
  waiting = { control, timer: setTimeout(() => stopWaiting({ acts: true }), PAUSE_MS) };
  if (!/^[a-z]$/i.test(key)) stopWaiting({ acts: true });
}

// Returns whether the key is a command here.
function command(event) {
  const { key, target } = event;
  const control = all("[data-key]").find((each) => each.dataset.key === key);
  if (viewKeys[key] && viewKeys[key](event) !== false) return true;
  if (control) operate(control, event);
  else if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
  else if (key === "Enter" && target.matches("[data-enter-submits] select")) target.form.requestSubmit();
  else return false;
  return true;
}

// Returns whether the key was taken, as a command or as text.
function character(event) {
  if (Date.now() - lastAt > PAUSE_MS && !waiting) [run, isInWord] = ["", false];
  if (!run) typing.start?.();
  [run, lastAt] = [run + event.key, Date.now()];
  const interrupts = waiting && waiting.control.dataset.key !== event.key;
  if (!isInWord && !interrupts && command(event)) return true;
  if (event.key === " " && !waiting) return false;
  stopWaiting({ acts: false });
  // `j` before `Acme` or `21400` was a move, but before `ones` it was a letter.
  const text = run.replace(/^[jkz[\] ]+(?=[^a-z])/, "");
  typing.take?.(text, text === run);
  [run, isInWord] = ["", !typing.take];
  return !isInWord;
}

function endRun() {
  stopWaiting({ acts: true });
  [run, isInWord] = ["", false];
}

addEventListener("pointerdown", endRun, true);
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || key === "Shift" || document.querySelector("dialog[open]")) return;
  if (document.querySelector(":popover-open") && key !== "?") return;
  if (target.matches(`${TEXT_BOX}, .filters select`)) {
    if (key === "Escape") target.blur();
    return;
  }
  if (key.length > 1) endRun();
  if (key.length > 1 ? command(event) : character(event)) event.preventDefault();
});
