// The filters and tabs, and showing the view that the address names.

const VIEWS = new Map([
  ["", ["Overview", overview]],
  ["sponsors", ["Sponsors", rankingView("sponsor", "Sponsors")]],
  ["races", ["Races", rankingView("race", "Races")]],
  ["markets", ["Markets", rankingView("market", "Markets")]],
  ["buys", ["Buys", buysView]],
  ["changes", ["Changes", changesSection]],
  ["rates", ["Rates", ratesView]],
  ["stations", ["Stations", stationsView]],
]);
const MENUS = ["year", "state", "market", "race", "party", "type", "service"];

const filters = h("form.filters", { role: "search" });
const tabs = h("nav.views", { "aria-label": "Views" });
const chips = h("ul.chips", { "aria-label": "Filters in use" });
const changeFilters = h("form.filters.own");
const content = h(".content", { tabindex: -1 });
let isFollowingLink = false;
let lastBuy; // the buy that was open before this view

const failure = (error) => h("p.notice.refused", { role: "alert" }, error.message);

function go(changes, how = "assign") {
  location[how](addressOf({ ...currentView(), page: null, buy: null, ...changes }));
}

function onChange({ target: { name, value, type } }) {
  if (type !== "date") go({ [name]: value });
  // A year that is still being typed is not a date yet.
  else if (!value || value >= "1990") go({ [name]: value, ...(name !== "since" && { week: null }) });
}

function buildFilters() {
  const search = h("input", { type: "search", name: "q", "data-key": "/", placeholder: "Name, place or number", autocomplete: "off" });
  search.addEventListener("input", () => go({ q: search.value }, currentView().q ? "replace" : "assign"));
  search.addEventListener("focus", () => setTimeout(searchedText)); // so that the first key need not wait
  const menus = MENUS.filter((facet) => facet !== "year" || columnOf(facet).values.length > 1);
  const more = h("details", { open: matchMedia("(width >= 800px)").matches || null }, h("summary.button", "Filters"), h(".menus",
    menus.map((facet) => h("label", FACETS[facet].title, h("select", { name: facet }))),
    h("label", "On air from", h("input", { type: "date", name: "from" })),
    h("label", "to", h("input", { type: "date", name: "to" }))));
  changeFilters.append(
    h("label", "Changed on or after", h("input", { type: "date", name: "since" })),
    h("label", "Kind of change", h("select", { name: "change" }, new Option("All", ""), CHANGES.map((each) => new Option(sentence(each), each)))));
  for (const each of [more, changeFilters]) each.addEventListener("change", onChange);
  root.addEventListener("submit", (event) => event.preventDefault());
  filters.append(h("label.wide", "Search", search), more);
}

// With a state chosen, the markets on offer are those with a station in it.
function fillMenu(menu, view) {
  const [facet, state] = [menu.name, menu.name === "market" ? view.state : null];
  const { values, codes } = columnOf(facet);
  const key = JSON.stringify([state, !values.includes(view[facet]) && view[facet]]);
  if (menu.dataset.filledFor === key) return;
  menu.dataset.filledFor = key;
  const own = state ? Array.from(codes, (code, row) => (core.stations.state.at(row) === state ? values[code] : undefined)) : values;
  const offered = new Set([...own.map((value) => (value === null ? NONE : value)), view[facet]].filter(Boolean));
  const options = [...offered].map((value) => new Option(nameOf(facet, value), value));
  options.sort((a, b) => (a.value === NONE) - (b.value === NONE) || a.text.localeCompare(b.text));
  menu.disabled = !isKnown(facet) && !view[facet];
  menu.replaceChildren(new Option(menu.disabled ? "Not known" : "All", ""), ...options);
}

function chipText(name, value) {
  if (FACETS[name]) return nameOf(name, value);
  if (name === "week") return weekName(value !== NONE && value);
  if (name === "part") return `${sentence(value)} dollars`;
  return { q: `“${value}”`, from: `Weeks from ${day(value)}`, to: `Weeks to ${day(value)}` }[name] ?? value;
}

function showControls(view) {
  changeFilters.hidden = view.view !== "changes" || Boolean(view.buy);
  for (const control of [...filters.elements, ...changeFilters.elements]) {
    if (FACETS[control.name]) fillMenu(control, view);
    if (control.value !== (view[control.name] ?? "")) control.value = view[control.name] ?? "";
  }
  const offered = [...VIEWS].filter(([name]) => name !== "rates" || "rates" in root.dataset);
  tabs.replaceChildren(...offered.map(([name, [title]]) => link(view, { view: name }, { "aria-current": name === (view.view ?? "") ? "page" : null }, title)));
  const used = [...FILTERS, "part", "program"].filter((name) => view[name]);
  const chip = (name) => h("a", { href: addressOf({ ...view, [name]: null, page: null, buy: null }), title: "Remove this filter" }, chipText(name, view[name]));
  chips.replaceChildren(...used.map((name) => h("li", chip(name))), used.length > 1 ? h("li.clear", link({}, { view: view.view }, "Clear all")) : "");
  chips.hidden = Boolean(view.buy);
}

function checkDates(view) {
  for (const name of ["from", "to", "since", "week"].filter((each) => view[each] && view[each] !== NONE)) {
    if (!/^\d{4}-\d\d-\d\d$/.test(view[name]) || !Date.parse(view[name])) throw new Error(`“${view[name]}” in the address is not a date such as 2020-10-27.`);
  }
}

async function show() {
  const [address, view] = [location.hash, currentView()];
  root.ariaBusy = "true";
  let made;
  try {
    showControls(view);
    checkDates(view);
    made = await (view.buy ? buyView : (VIEWS.get(view.view ?? "") ?? VIEWS.get(""))[1])(view);
  } catch (error) {
    made = failure(error);
  }
  if (address !== location.hash) return; // a later view is on its way
  chart?.destroy();
  content.replaceChildren(h("", made));
  root.dispatchEvent(new Event("shown"));
  const rowLeft = lastBuy && !view.buy && content.querySelector(`a[data-buy="${CSS.escape(lastBuy)}"]`);
  if (rowLeft && !filters.contains(document.activeElement)) rowLeft.focus();
  else if (isFollowingLink) {
    content.focus({ preventScroll: true });
    if (tabs.getBoundingClientRect().top < 0) tabs.scrollIntoView();
  }
  lastBuy = view.buy;
  [isFollowingLink, root.ariaBusy, root.dataset.shown] = [false, "false", address];
}

loadCore().then(
  () => {
    buildFilters();
    root.replaceChildren(filters, tabs, chips, changeFilters, content);
    root.addEventListener("click", ({ target }) => (isFollowingLink = Boolean(target.closest("a[href^='#'], canvas"))));
    addEventListener("hashchange", show);
    show();
  },
  (error) => root.replaceChildren(failure(error)),
);
