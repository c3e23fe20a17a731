// The fields beside the page. Typing, picking words and taking a runner-up only fill the active
// field's box. Nothing is saved until Enter, `x`, Save or Accept.

import { edits } from "./edits.js";
import { typing, viewKeys } from "./keys.js";
import { Cursor, around, erase, pageInView, pageOf, pages, pickWithMouse, reveal } from "./pages.js";
import { fieldNames, hasUnsentEdits, inputsOf, isChanged, save } from "./saving.js";
import { fetchJson, showLocalTimes } from "./site.js";

const form = document.getElementById("fields");
const viewer = document.getElementById("viewer");
const loupe = document.getElementById("loupe");
const hint = document.getElementById("hint");
const options = document.getElementById("options");
const isEditable = Boolean(hint); // a dropped PDF can only be looked at

let active = null;
let activeBeforeRun = null; // letters that began a word may have moved it
let isAwaitingAnswer = false; // nothing was pressed since the last save
let runnerUps = {};
let picked = { page: null, words: [] };
let cursor = null;
let digit = ""; // the key that has just taken a runner-up, and may be the start of a number

const rowOf = (name) => form.querySelector(`.field[data-field="${name}"]`);
const boxOf = (name) => viewer.querySelector(`.box[data-field="${name}"]`);
const neighbor = (by) => fieldNames()[fieldNames().indexOf(active) + by];
const hasNumberKeys = () => active !== "revision_num"; // there, one digit is a whole value
const cornerOf = (box) => [box.x.baseVal.value, box.y.baseVal.value];
const pageNumbered = (number) => pages.find((page) => page.number === number);
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const leaveBox = () => viewer.focus({ preventScroll: true });

function activate(name) {
  if (!name || name === active) return;
  active = name;
  stopPicking();
  showActive();
  reveal(boxOf(name));
}

function showActive() {
  form.elements.active.value = active;
  for (const each of document.querySelectorAll("[data-field]")) {
    each.classList.toggle("active", each.dataset.field === active);
  }
  drawEvidence();
  showState();
}

function edit(input) {
  input.focus();
  input.select();
}

function step(by) {
  activate(neighbor(by));
  reveal(rowOf(active));
}

function drawEvidence() {
  erase(".flag, .runner-up");
  const box = boxOf(active);
  loupe.replaceChildren();
  if (box) {
    pageOf(box).flag(box.classList[1], form.elements[active].labels[0].textContent, cornerOf(box));
    pageOf(box).enlarge(box, loupe);
  }
  options?.replaceChildren(...(runnerUps[active] ?? []).map(optionButton));
}

function optionButton(option, index) {
  const page = pageNumbered(option.page);
  const outline = page.draw("runner-up", option.box);
  page.flag("number", index + 1, [option.box[2], option.box[1]]);
  const chance = option.confidence < 0.01 ? "<1" : Math.floor(option.confidence * 100);
  const button = Object.assign(document.createElement("button"), { type: "button", title: option.text });
  button.append(element(hasNumberKeys() ? "kbd" : "b", index + 1), element("span", option.text), element("small", `p. ${option.page} · ${chance}%`));
  button.addEventListener("click", () => take(option));
  button.addEventListener("pointerenter", () => reveal(outline));
  return button;
}

function showState() {
  for (const name of fieldNames()) rowOf(name).classList.toggle("edited", isChanged(name));
  for (const area of form.querySelectorAll("textarea")) area.parentElement.dataset.text = area.value;
  if (!isEditable) return;
  const isTyping = form.contains(document.activeElement);
  document.getElementById("save").disabled = !edits().length;
  if (cursor) hint.textContent = "Arrows move, Space picks a word, Enter saves, Esc cancels.";
  else if (picked.words.length) hint.textContent = "Enter saves. Shift-click adds a word. Esc cancels.";
  else if (isChanged(active) || (isTyping && edits().length)) hint.textContent = "Enter saves. Esc cancels.";
  else if (isTyping) hint.textContent = "Type a value, or press Enter to confirm this one.";
  else hint.textContent = "Type, or click words on the page. Enter twice confirms.";
}

function fill(text, place = []) {
  const [input, where] = inputsOf(active);
  [input.value, where.value, digit] = [text, place.join(" "), ""];
  showState();
}

function take(option) {
  stopPicking();
  fill(option.text, [option.page, ...option.box]);
  leaveBox();
}

// A digit takes that runner-up, unless more follow it. Any other character starts a new value.
function type(keys, isWholeRun) {
  if (isWholeRun) activate(activeBeforeRun);
  const option = !digit && hasNumberKeys() && runnerUps[active]?.[Number(keys) - 1];
  if (option) {
    take(option);
    digit = keys;
  } else {
    const text = digit + keys;
    stopPicking();
    fill(text);
    form.elements[active].focus();
    form.elements[active].setSelectionRange(text.length, text.length);
  }
}

function submit({ confirms }) {
  save(confirms ? active : "");
  stopPicking();
  leaveBox();
  isAwaitingAnswer = true;
}

function markNotPrinted() {
  fill("");
  submit({ confirms: true });
}

async function loadRunnerUps() {
  runnerUps = (await fetchJson(form.dataset.runnerUps)) ?? {};
  options.classList.add("loaded");
  drawEvidence();
}

function showAnswer({ detail: { isSaved } }) {
  if (!rowOf(active)) active = fieldNames()[0];
  showActive();
  showLocalTimes();
  if (isSaved) loadRunnerUps();
  // Taking the focus from someone who is typing would cut their value in two.
  else if (isAwaitingAnswer) editRefused();
}

function editRefused() {
  const row = form.querySelector(".field.refused");
  if (row) edit(form.elements[row.dataset.field]);
  reveal(row);
}

function cancel() {
  stopPicking();
  fill(form.elements[active].dataset.saved);
}

function pick(page, words, isAdding) {
  const kept = isAdding && picked.page === page ? picked.words : [];
  const toggled = [...kept.filter((word) => !words.includes(word)), ...words.filter((word) => !kept.includes(word))];
  picked = { page, words: toggled };
  erase(".picked");
  for (const word of toggled) page.draw("picked", word.box);
  if (!toggled.length) return fill(form.elements[active].dataset.saved);
  fill(toggled.map((word) => word.text).join(" "), [page.number, ...around(toggled.map((word) => word.box))]);
}

function stopPicking() {
  [picked, cursor, digit] = [{ page: null, words: [] }, null, ""];
  erase(".picked, .pointer");
}

async function startCursor(page) {
  const rows = await page.rows();
  if (!rows.length || form.contains(document.activeElement)) return;
  const box = boxOf(active);
  cursor = new Cursor(page, rows, box && pageOf(box) === page ? cornerOf(box) : [0, 0]);
  showState();
}

function turnPage(by) {
  const page = pages[pages.indexOf(cursor?.page ?? pageInView()) + by];
  page?.element.scrollIntoView();
  if (page && cursor) startCursor(page);
}

function onField(type, listener) {
  form.addEventListener(type, (event) => {
    const row = event.target.closest(".field");
    if (row) listener(row.dataset.field, event);
  });
}

onField("pointerdown", activate);
onField("focusout", showState);
onField("focusin", (name, { target }) => {
  activate(name);
  // As in a one-line box, typing after Tab replaces the value. A click then places the caret.
  if (target.matches("textarea") && !picked.words.length) target.select();
  showState();
});
onField("input", (name) => {
  const [input, place] = inputsOf(name);
  // Mending a misread word keeps its box. A value typed afresh is looked for on the page.
  if (!input.value || !picked.words.length) place.value = "";
  if (!input.value) stopPicking();
  showState();
});
onField("keydown", (_, event) => {
  if (event.key === "Escape") cancel();
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  if (isEditable && !event.repeat) submit({ confirms: !isChanged(active) && !hasUnsentEdits() });
});

Object.assign(viewKeys, {
  j: () => step(1),
  k: () => step(-1),
  ArrowDown: () => (cursor ? cursor.down(1) : step(1)),
  ArrowUp: () => (cursor ? cursor.down(-1) : step(-1)),
  "]": () => turnPage(1),
  "[": () => turnPage(-1),
  z() {
    viewer.classList.toggle("zoomed");
    boxOf(active)?.scrollIntoView({ block: "center", inline: "center" });
  },
});

activate(form.dataset.active);
reveal(rowOf(active));
leaveBox();
editRefused();

if (isEditable) {
  Object.assign(viewKeys, {
    ArrowRight: () => (cursor ? cursor.across(1) : false),
    ArrowLeft: () => (cursor ? cursor.across(-1) : false),
    " ": () => (cursor ? pick(cursor.page, [cursor.word], true) : false),
    Escape: cancel,
    Tab({ target, shiftKey }) {
      const next = target === viewer && form.elements[neighbor(shiftKey ? -1 : 1)];
      return next ? edit(next) : false;
    },
    w() {
      leaveBox();
      startCursor(pageInView());
    },
    Enter({ target, repeat }) {
      if (target.matches("a, button")) return false;
      if (repeat) return true;
      if (cursor && !picked.words.length) pick(cursor.page, [cursor.word], false);
      if (isChanged(active)) return submit({ confirms: false });
      return edit(form.elements[active]);
    },
  });
  Object.assign(typing, { start: () => (activeBeforeRun = active), take: type });
  for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (isAwaitingAnswer = false), true);
  form.addEventListener("answered", showAnswer);
  document.getElementById("save").addEventListener("click", (event) => {
    event.preventDefault();
    submit({ confirms: false });
  });
  document.getElementById("not-printed").addEventListener("click", markNotPrinted);
  pickWithMouse((page, words, isAdding) => {
    pick(page, words, isAdding);
    form.elements[active].focus({ preventScroll: true });
  });
  loadRunnerUps();
}
