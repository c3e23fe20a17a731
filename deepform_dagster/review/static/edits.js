// Keeps the edits in a form marked `data-guarded` from being dropped without a word.

const form = document.querySelector("[data-guarded]");
const dialog = document.getElementById("unsaved");

let isLeaving = false;
let isSubmitted = false;
let saves = null; // settles once every save that is under way has been answered

export function isEdited(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  if (control.options) return !control.selectedOptions[0].defaultSelected;
  return control.value !== (control.dataset.saved ?? control.defaultValue);
}

export const edits = () => [...(form?.querySelectorAll("input, select, textarea") ?? [])].filter(isEdited);

// Runs `task` after the saves that are under way. Leaving the page waits for it.
export function afterSaves(task) {
  const last = (saves = Promise.resolve(saves).then(task).finally(() => saves === last && (saves = null)));
}

// Puts off an event that would leave the page while a save is under way. Returns whether it did.
function putOff(event, leave) {
  if (!saves) return false;
  event.preventDefault();
  saves.then(leave);
  return true;
}

// Stops the event and asks, if there are edits. `leave` does what the event would have done.
function ask(event, leave, href) {
  if (isLeaving || !edits().length) return;
  event.preventDefault();
  const names = edits().map((control) => control.ariaLabel ?? control.labels?.[0]?.textContent.trim());
  dialog.querySelector("p").textContent = names.filter(Boolean).join(", ");
  dialog.querySelector("[value=save]").hidden = !(href && form.elements.then);
  dialog.onclick = ({ target }) => {
    if (!target.matches("button")) return;
    dialog.close();
    if (target.value === "discard") {
      isLeaving = true;
      leave();
    } else if (target.value === "save") {
      form.elements.then.value = href;
      form.requestSubmit();
    }
  };
  dialog.showModal();
}

addEventListener("click", (event) => {
  // The second click of a double click can land on the next page, on a button that nobody has seen.
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
  const link = event.target.closest("a[href]:not([download], [target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  isLeaving ||= "discards" in link.dataset;
  const leave = () => link.click();
  if (!putOff(event, leave)) ask(event, leave, link.href);
});

addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  const leave = () => event.target.requestSubmit(event.submitter);
  // A second submission would be taken for another reviewer's change.
  if (isSubmitted) event.preventDefault();
  else if (putOff(event, () => (event.target === form && form.querySelector(".refused")) || leave())) return;
  else if (event.target !== form) ask(event, leave);
  if (!event.defaultPrevented) isLeaving = isSubmitted = true;
});

addEventListener("beforeunload", (event) => {
  if (!isLeaving && (saves || edits().length)) event.preventDefault();
});
