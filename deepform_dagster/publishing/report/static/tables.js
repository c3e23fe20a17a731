// Builds elements, links between views, and tables that page and download as CSV.

const PAGE_ROWS = 50;

// Text is only ever added as text, so nothing in a filing can become markup.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const child of children.flat(3)) {
    if (child?.constructor === Object) {
      for (const [name, value] of Object.entries(child)) if (value != null) element.setAttribute(name, value);
    } else if (child) element.append(child);
  }
  return element;
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
const filtersOf = (view) => Object.fromEntries(FILTERS.map((name) => [name, view[name]]));

// A link that keeps the view's filters, but for `changes`.
const link = (view, changes, ...children) => h("a", { href: addressOf({ ...filtersOf(view), ...changes }) }, children);

// An amount that leads to the buys behind it.
function figure(view, changes, cents, format = dollars) {
  return link(view, { ...changes, view: "buys" }, h("data", { value: csvAmount(cents) }, format(cents)));
}

// Says how much of a total is estimated or unreviewed.
function marks(view, changes, total) {
  const mark = (part) => {
    const text = `${total.amount ? percent(total[part], total.amount) : dollars(total[part])} ${part}`;
    const attributes = { class: part, title: exactDollars(total[part]) };
    return view ? link(view, { ...changes, view: "buys", part }, attributes, text) : h("span", attributes, text);
  };
  return h("small.marks", ["estimated", "unreviewed"].filter((part) => total[part]).map(mark));
}

function sideBar(total, largest) {
  const parts = SIDES.map((side, index) => {
    const width = `${(100 * Math.max(total.bySide[index], 0)) / largest}%`;
    return total.bySide[index] > 0 && styled(h(`span.side-${index}`, { title: `${side.title}: ${dollars(total.bySide[index])}` }), { width });
  });
  return h(".bar", { "aria-hidden": true }, parts);
}

const partyDot = (party) => h(`i.dot.side-${sideOf(party)}`, { role: "img", title: nameOf("party", party) });
const empty = (...text) => h("p.nothing", text);

// `columns` are `[title, cell, class]`, where `cell` makes a row's content.
function table(columns, rows) {
  const header = columns.map(([title, , name]) => h("th", { scope: "col", class: name }, title));
  const line = (row) => h("tr", columns.map(([title, cell, name]) => h("td", { class: name, "data-title": title }, cell(row))));
  return h("table", h("thead", h("tr", header)), h("tbody", Array.from(rows, line)));
}

function pagedTable(view, columns, rows) {
  const page = Math.min(Math.max(parseInt(view.page, 10) || 1, 1), Math.ceil(rows.length / PAGE_ROWS));
  const [start, end] = [(page - 1) * PAGE_ROWS, Math.min(page * PAGE_ROWS, rows.length)];
  const turn = (by, key, text) => h("a.button", { href: addressOf({ ...view, page: page + by }), "data-key": key }, text);
  const pager = h("nav.pager", { "aria-label": "Pages" },
    h("span", `${number(start + 1)}–${number(end)} of ${number(rows.length)}`),
    start > 0 && turn(-1, "[", "Previous"),
    end < rows.length && turn(1, "]", "Next"));
  return [table(columns, rows.slice(start, end)), rows.length > PAGE_ROWS && pager];
}

// `records` gives the objects for the CSV: every row, not only those on the screen.
function section({ name, title, note, records }, ...content) {
  const button = records && h("button.small", { type: "button", "aria-label": `Download ${name} as CSV` }, "CSV");
  button?.addEventListener("click", () => download(name, records()));
  return h("section", { id: name }, h("header", h("h2", title), button), note && h("p.note", note), content);
}

const csvAmount = (cents) => (isBlank(cents) ? "" : (cents / 100).toFixed(2));
const money = (cents) => ({ cents });

function csvCell(value) {
  if (typeof value !== "string") return value?.constructor === Object ? csvAmount(value.cents) : (value ?? "");
  // A spreadsheet would run text that starts like a formula.
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function download(name, records) {
  const lines = [Object.keys(records[0] ?? {}), ...records.map((record) => Object.values(record).map(csvCell))];
  const file = new Blob(["\uFEFF", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
  const anchor = h("a", { href: URL.createObjectURL(file), download: `political-ads-${name}.csv` });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

function totalRecord(total) {
  return {
    amount: money(total.amount),
    ...Object.fromEntries(SIDES.map((side, index) => [`${side.party.toLowerCase()}_amount`, money(total.bySide[index])])),
    estimated_amount: money(total.estimated),
    needs_review_amount: money(total.unreviewed),
    buys: total.buys,
  };
}
