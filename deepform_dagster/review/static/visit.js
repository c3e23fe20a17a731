// Remembers, for this tab, the list that was left and the documents opened since. A list's
// address holds its page and filters, and an accepted document is no longer in the list.

const KEY = "deepform-visit";
const visit = JSON.parse(sessionStorage.getItem(KEY)) ?? { list: null, documents: [] };
const { place } = document.body.dataset;

function pointAt(key, href) {
  const link = document.querySelector(`a[data-key="${key}"]`);
  if (link && href) link.href = href;
}

if (place === "list") {
  const remember = () => sessionStorage.setItem(KEY, JSON.stringify({ list: location.href, documents: [] }));
  addEventListener("pagehide", remember);
} else {
  pointAt("q", visit.list);
}
if (place === "document") {
  const seen = visit.documents.findIndex((href) => new URL(href).pathname === location.pathname);
  if (seen >= 0) visit.documents.length = seen;
  pointAt("p", visit.documents.at(-1));
  visit.documents.push(location.href);
  sessionStorage.setItem(KEY, JSON.stringify(visit));
}
