// The fields beside the page: which one is active, and the ways to fill it.

import { Cursor, around, erase, pageInView, pageOf, pages, pickWithMouse, reveal } from "./pages.js";
import { fetchJson, viewKeys } from "./site.js";

const form = document.getElementById("fields");
const viewer = document.getElementById("viewer");
const loupe = document.getElementById("loupe");
const hint = document.getElementById("hint");
const names = [...form.querySelectorAll(".field")].map((row) => row.dataset.field);
const usualHint = hint?.innerHTML;

let active = null;
let runnerUps = {};
let picked = { page: null, words: [] };
let cursor = null;

const rowOf = (name) => form.querySelector(`.field[data-field="${name}"]`);
const boxOf = (name) => viewer.querySelector(`.box[data-field="${name}"]`);
const cornerOf = (box) => [box.x.baseVal.value, box.y.baseVal.value];
const pageNumbered = (number) => pages.find((page) => page.number === number);
const save = () => form.requestSubmit();

function element(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

function activate(name) {
  if (!name || name === active) return;
  active = name;
  stopPicking();
  for (const each of document.querySelectorAll("[data-field]")) {
    each.classList.toggle("active", each.dataset.field === name);
  }
  drawEvidence();
  reveal(rowOf(name));
  reveal(boxOf(name));
}

function drawEvidence() {
  erase(".flag, .runner-up");
  const box = boxOf(active);
  loupe.replaceChildren();
  if (box) {
    pageOf(box).flag(box.classList[1], rowOf(active).querySelector("label").textContent, cornerOf(box));
    pageOf(box).enlarge(box, loupe);
  }
  const buttons = (runnerUps[active] ?? []).map((option, index) => {
    const outline = pageNumbered(option.page).draw("runner-up", option.box);
    pageNumbered(option.page).flag("number", index + 1, [option.box[2], option.box[1]]);
    const chance = option.confidence < 0.01 ? "<1" : Math.floor(option.confidence * 100);
    const button = Object.assign(document.createElement("button"), { type: "button", title: option.text });
    button.append(element("kbd", index + 1), element("span", option.text), element("small", `p. ${option.page} · ${chance}%`));
    button.addEventListener("click", () => take(index));
    button.addEventListener("pointerenter", () => reveal(outline));
    return button;
  });
  rowOf(active).querySelector(".options")?.replaceChildren(...buttons);
}

function fill(text, place = []) {
  form.elements[active].value = text;
  form.elements[`place.${active}`].value = place.join(" ");
  markIfEdited(active);
}

function markIfEdited(name) {
  const { [name]: input, [`shown.${name}`]: shown, [`place.${name}`]: place } = form.elements;
  rowOf(name).classList.toggle("edited", input.value !== shown.value || Boolean(place.value));
}

function take(index) {
  const option = runnerUps[active]?.[index];
  if (!option) return;
  fill(option.text, [option.page, ...option.box]);
  save();
}

function pick(page, words, isAdding) {
  const kept = isAdding && picked.page === page ? picked.words : [];
  const toggled = [...kept.filter((word) => !words.includes(word)), ...words.filter((word) => !kept.includes(word))];
  picked = { page, words: toggled };
  erase(".picked");
  for (const word of toggled) page.draw("picked", word.box);
  if (!toggled.length) return revert();
  fill(toggled.map((word) => word.text).join(" "), [page.number, ...around(toggled.map((word) => word.box))]);
}

function stopPicking() {
  picked = { page: null, words: [] };
  cursor = null;
  erase(".picked, .pointer");
  if (hint) hint.innerHTML = usualHint;
}

function revert() {
  fill(form.elements[`shown.${active}`].value);
}

async function startCursor(page) {
  const rows = await page.rows();
  if (!rows.length) return;
  const box = boxOf(active);
  cursor = new Cursor(page, rows, box && pageOf(box) === page ? cornerOf(box) : [0, 0]);
  hint.textContent = "Arrows move, Space picks a word, Enter saves, Esc cancels.";
}

function turnPage(step) {
  const page = pages[pages.indexOf(cursor?.page ?? pageInView()) + step];
  page?.element.scrollIntoView();
  if (page && cursor) startCursor(page);
}

const step = (by) => activate(names[names.indexOf(active) + by]);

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

for (const name of names) {
  rowOf(name).addEventListener("pointerdown", () => activate(name));
  form.elements[name].addEventListener("focus", () => activate(name));
  form.elements[name].addEventListener("input", ({ target }) => {
    // Mending a misread word keeps its box. A value typed afresh is looked for on the page.
    if (!picked.words.length) form.elements[`place.${name}`].value = "";
    if (!target.value) stopPicking();
    markIfEdited(name);
  });
  markIfEdited(name);
}
activate(form.dataset.active);
viewer.focus({ preventScroll: true });

// A dropped PDF can be looked at but not corrected.
if (hint) {
  Object.assign(viewKeys, {
    ArrowRight: () => (cursor ? cursor.across(1) : false),
    ArrowLeft: () => (cursor ? cursor.across(-1) : false),
    " ": () => (cursor ? pick(cursor.page, [cursor.word], true) : false),
    w() {
      document.activeElement.blur();
      startCursor(pageInView());
    },
    x() {
      fill("");
      save();
    },
    Enter({ target }) {
      if (target.matches("a, button")) return false;
      if (cursor && !picked.words.length) pick(cursor.page, [cursor.word], false);
      return cursor ? save() : form.elements[active].select();
    },
  });
  for (const number of [1, 2, 3, 4]) viewKeys[number] = () => take(number - 1);
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    revert();
    stopPicking();
  });
  pickWithMouse((page, words, isAdding) => {
    pick(page, words, isAdding);
    form.elements[active].focus({ preventScroll: true });
    hint.textContent = "Enter saves. Shift-click adds a word. Esc cancels.";
  });
  runnerUps = (await fetchJson(form.dataset.runnerUps)) ?? {};
  drawEvidence();
}
