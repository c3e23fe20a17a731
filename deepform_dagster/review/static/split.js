// Enlarges a page of the split view.

import { viewKeys } from "./keys.js";

const dialog = document.getElementById("enlarged");

function enlarge(item) {
  const { large, title } = item.dataset;
  Object.assign(dialog.querySelector("img"), { src: large, alt: title });
  dialog.showModal();
}

for (const button of document.querySelectorAll(".thumbnail")) {
  button.addEventListener("click", () => enlarge(button.closest("li")));
}
dialog.addEventListener("click", () => dialog.close());
viewKeys.z = () => enlarge(document.activeElement.closest("li") ?? document.querySelector(".thumbnails li"));
