// The page images: drawing on them, and picking their words with the mouse or the keys.

import { fetchJson } from "./site.js";

const viewer = document.getElementById("viewer");

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

class Page {
  constructor(element) {
    this.element = element;
    this.number = Number(element.dataset.page);
    this.svg = element.querySelector("svg");
  }

  // The printed rows, each a list of { text, box }.
  rows() {
    this.loading ??= fetchJson(this.element.dataset.words)
      .then((rows) => (rows ?? []).map((row) => row.map(([text, ...box]) => ({ text, box }))));
    return this.loading;
  }

  async wordsIn([x0, y0, x1, y1]) {
    const words = (await this.rows()).flat();
    const touched = words.filter(({ box }) => box[0] <= x1 && x0 <= box[2] && box[1] <= y1 && y0 <= box[3]);
    // The boxes of close lines overlap, and a click means one word.
    const distance = ({ box }) => Math.abs(box[1] + box[3] - y0 - y1);
    if (x0 === x1 && y0 === y1) return touched.sort((a, b) => distance(a) - distance(b)).slice(0, 1);
    return touched.filter((word) => distance(word) <= y1 - y0 + (word.box[3] - word.box[1]) * 0.7);
  }

  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y, x, y];
  }

  draw(kind, [x0, y0, x1, y1]) {
    return this.svg.appendChild(shape("rect", { class: kind, x: x0, y: y0, width: x1 - x0, height: y1 - y0 }));
  }

  // Shows one of the page's boxes in `loupe`, with what is printed to its left.
  enlarge(rect, loupe) {
    const [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map((side) => side.baseVal.value);
    const sheet = this.svg.viewBox.baseVal;
    const wide = Math.max(width * 1.3, height * 6, sheet.width / 2.8);
    const left = Math.max(x + width - wide * 0.88, 0);
    const image = shape("image", { href: this.element.querySelector("img").src, width: sheet.width, height: sheet.height });
    loupe.setAttribute("viewBox", [left, y, wide, height].join(" "));
    loupe.replaceChildren(image, rect.cloneNode());
  }

  flag(kind, text, [x, y]) {
    const { width, height } = this.svg.viewBox.baseVal;
    const flag = Object.assign(document.createElement("span"), { className: `flag ${kind}`, textContent: text });
    Object.assign(flag.style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });
    this.svg.after(flag);
  }
}

export const pages = [...viewer.querySelectorAll(".page")].map((element) => new Page(element));
export const pageOf = (element) => pages.find((page) => page.element.contains(element));
export const reveal = (element) => element?.scrollIntoView({ block: "nearest", inline: "nearest" });

export function erase(selector) {
  for (const element of viewer.querySelectorAll(selector)) element.remove();
}

export function around(boxes) {
  return [0, 1, 2, 3].map((side) => (side < 2 ? Math.min : Math.max)(...boxes.map((box) => box[side])));
}

export function pageInView() {
  const { top, height } = viewer.getBoundingClientRect();
  return pages.find((page) => page.element.getBoundingClientRect().bottom > top + height / 3) ?? pages.at(-1);
}

// Calls `onPick(page, words, isAdding)` after a click on a word or a drag over several.
export function pickWithMouse(onPick) {
  for (const page of pages) {
    let start = null;
    const reach = (event) => around([start ?? page.pointOf(event), page.pointOf(event)]);
    page.svg.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      start = page.pointOf(event);
      page.svg.setPointerCapture(event.pointerId);
    });
    page.svg.addEventListener("mousedown", (event) => {
      event.preventDefault(); // keeps the focus
      if (event.detail > 1) start = null; // the first click may have been the one that opened this page
    });
    page.svg.addEventListener("pointermove", async (event) => {
      const words = await page.wordsIn(reach(event));
      erase(".pointer");
      for (const word of words) page.draw("pointer", word.box);
    });
    page.svg.addEventListener("pointerleave", () => erase(".pointer"));
    page.svg.addEventListener("pointercancel", () => (start = null));
    page.svg.addEventListener("pointerup", async (event) => {
      if (!start) return;
      const box = reach(event);
      start = null;
      const words = await page.wordsIn(box);
      if (words.length) onPick(page, words, event.shiftKey);
    });
  }
}

// A word on a page that the arrow keys move.
export class Cursor {
  constructor(page, rows, [x, y]) {
    Object.assign(this, { page, rows });
    const distance = ({ box }) => Math.abs(box[0] - x) + 5 * Math.abs(box[1] - y);
    this.moveTo(rows.flat().reduce((best, word) => (distance(word) < distance(best) ? word : best)));
  }

  across(step) {
    const words = this.rows.flat();
    this.moveTo(words[words.indexOf(this.word) + step] ?? this.word);
  }

  down(step) {
    const row = this.rows[this.rows.findIndex((each) => each.includes(this.word)) + step] ?? [this.word];
    const distance = ({ box }) => Math.abs(box[0] - this.word.box[0]);
    this.moveTo(row.reduce((best, word) => (distance(word) < distance(best) ? word : best)));
  }

  moveTo(word) {
    this.word = word;
    erase(".pointer");
    reveal(this.page.draw("pointer", word.box));
  }
}
