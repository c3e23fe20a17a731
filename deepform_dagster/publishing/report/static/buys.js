// The buys behind a figure, each with its share, and one buy with its documents.

const BASES = { invoiced: "as invoiced", ordered: "as ordered", mixed: "invoiced so far, and ordered for the rest" };

const sponsorOfBuy = (buy) => nameOf("sponsor", core.buys.sponsor.at(buy));
const buyLink = (view, labels, buy, ...children) => h("a", { href: addressOf({ ...view, buy: labels.id.at(buy) }), "data-row": "", "data-buy": labels.id.at(buy) }, children);

function buyRecord(labels, buy) {
  const { sponsor, party, type, race } = core.buys;
  return {
    buy_id: labels.id.at(buy),
    sponsor: sponsors.get(sponsor.at(buy))?.name,
    sponsor_type: type.at(buy),
    party: party.at(buy),
    race: race.at(buy),
    contract_num: labels.number.at(buy),
  };
}

function stationRecord(station) {
  const { station: name, market, state } = core.stations;
  return { station: name.at(station), market: market.at(station), state: state.at(station) };
}

// `printed` is what the documents call a station that could not be placed.
function stationCell(station, printed) {
  const { station: name, market } = stationRecord(station);
  return [name ?? printed ?? nameOf("station", null), h("small", market)];
}

async function buysView(view) {
  const labels = (await loadPart("labels")).buys;
  const measure = !view.program && MEASURES.includes(view.part) ? view.part : "amount";
  const { facts, rows } = view.program ? await selectProgram(view) : await select(view);
  const selection = measure === "amount" ? { facts, rows } : narrowed({ facts, rows }, (row) => facts[measure][row]);
  const [shares, estimated, unreviewed, spots, paid] = [measure, "estimated", "unreviewed", "spots", "paid_per_30s"].map((each) => totalsByBuy(selection, each));
  const stations = new Int32Array(sides.length);
  const hasMoreStations = new Uint8Array(sides.length);
  const buys = [];
  for (const row of selection.rows) {
    const buy = facts.buy[row];
    if (buy !== buys.at(-1)) stations[buys[buys.length] = buy] = facts.station[row];
    else if (stations[buy] !== facts.station[row]) hasMoreStations[buy] = 1;
  }
  if (!buys.length) return noBuys();
  buys.sort((a, b) => shares[b] - shares[a]);

  const total = sum(shares);
  const parts = (buy) => measure === "amount" && marks(null, null, { amount: shares[buy], estimated: estimated[buy], unreviewed: unreviewed[buy] });
  const whole = (buy) => shares[buy] !== labels.amount[buy] && !isBlank(labels.amount[buy]) && h("small", `of the buy's ${exactDollars(labels.amount[buy])}`);
  const columns = [
    ["Sponsor", (buy) => [
      buyLink(view, labels, buy, partyDot(core.buys.party.at(buy)), sponsorOfBuy(buy)),
      h("small", joined(labels.number.at(buy) && `Order ${labels.number.at(buy)}`, core.buys.race.at(buy), labels.is_cancelled[buy] && "Cancelled", spots[buy] && `${counted(spots[buy], "spot")} at ${dollars(paid[buy] / spots[buy])} for 30 seconds`)),
    ], "name"],
    ["Station", (buy) => [stationCell(stations[buy], labels.printed.at(buy)), hasMoreStations[buy] && h("small", "and others")]],
    ["On air", (buy) => period(labels.flight_from.at(buy), labels.flight_to.at(buy)), "nowrap"],
    ["Share", (buy) => [h("data", { value: csvAmount(shares[buy]) }, exactDollars(shares[buy])), whole(buy), parts(buy)], "amount lead"],
  ];
  const records = () => buys.map((buy) => ({
    ...buyRecord(labels, buy),
    ...(hasMoreStations[buy] ? { station: "several", market: null, state: null } : stationRecord(stations[buy])),
    flight_from: labels.flight_from.at(buy),
    flight_to: labels.flight_to.at(buy),
    share: money(shares[buy]),
    estimated_amount: money(facts.estimated && estimated[buy]),
    needs_review_amount: money(facts.unreviewed && unreviewed[buy]),
    buy_amount: money(labels.amount[buy]),
  }));
  const title = [h("data", { value: csvAmount(total) }, exactDollars(total)), measure === "amount" ? "" : ` ${measure}`, " in ", h("span.nowrap", counted(buys.length, "buy"))];
  const note = "A buy is one order at a station, with its revisions, invoices and credits. Its share is the part of it that these filters take in.";
  return section({ name: "buys", title, note, records }, h(".stacks", pagedTable(view, columns, buys)));
}

// A file from a folder can be opened only on the computer that made the release.
function pdfLink({ source, first_page }) {
  const anchor = (url, text) => h("a", { href: `${url}#page=${first_page}`, target: "_blank", rel: "noreferrer" }, text);
  if (/^https?:\/\//.test(source)) return anchor(source, "PDF at the FCC ↗");
  const isHere = location.protocol === "file:" && /^\/[^/]/.test(source) && !source.includes("!/");
  return isHere ? anchor(`file://${source.split("/").map(encodeURIComponent).join("/")}`, "PDF on this computer ↗") : null;
}

function documentName(row) {
  const revision = row.revision && `, revision ${row.revision}`;
  const name = [sentence(row.kind?.replace("_", " ")), row.number && ` ${row.number}`, revision];
  const pages = row.first_page === row.last_page ? `page ${row.first_page}` : `pages ${row.first_page}–${row.last_page}`;
  const inLake = root.dataset.files && { href: `${root.dataset.files}${row.sha256}/${row.first_page}?field=gross_amount` };
  return [
    inLake ? h("a", inLake, { "data-row": "" }, name) : h("b", name),
    row.needs_review && h("span.tag.unsure", "Unreviewed"),
    row.is_corrected && h("span.tag", "Corrected"),
    h("small", `${row.file_id}, ${pages}`),
    h("small.pdf", pdfLink(row) ?? (!inLake && "There is no link, because it was not fetched from the FCC.")),
  ];
}

function documentsSection(documents) {
  const amount = (row) => (row.counts_as ? [exactDollars(row.counted), h("small", row.counts_as)] : [h("del", exactDollars(row.gross)), h("small", "not counted")]);
  const columns = [["Document", documentName, "name"], ["Why", (row) => sentence(row.reason)], ["Amount", amount, "amount lead"]];
  const records = () => documents.map(({ file_id, first_page, last_page, kind, source, counts_as, ...row }) => (
    { file_id, first_page, last_page, kind, source, gross_amount: money(row.gross), counts_as, counted_amount: money(row.counted), count_reason: row.reason }));
  return section({ name: "documents", title: "Its documents", records }, h(".stacks", table(columns, documents)));
}

async function buyView(view) {
  const labels = (await loadPart("labels")).buys;
  const buy = labels.id.codes.indexOf(labels.id.values.indexOf(view.buy));
  const back = h("p.more", h("a", { href: addressOf({ ...view, buy: null }), "data-key": "q" }, "← Back to the list"));
  if (buy < 0) return [back, empty("There is no such buy here. It may have been withdrawn, or joined to another.")];
  const perPart = Number(root.dataset.buysPerPart);
  const part = await loadPart(`buys-${Math.floor(buy / perPart)}`);
  const about = rowOf(part.buys, buy % perPart);
  const shares = [];
  for (let row = core.shares.buy.indexOf(buy); core.shares.buy[row] === buy; row++) shares.push(rowOf(core.shares, row));
  const places = [...new Set(shares.map((share) => share.station))].map(stationRecord);
  const { party, race, contract_num: order } = buyRecord(labels, buy);
  const facts = [
    ["Amount", exactDollars(labels.amount[buy]), BASES[about.basis]],
    ["Ordered", exactDollars(about.ordered), labels.is_cancelled[buy] && "cancelled"],
    ["Invoiced", exactDollars(about.invoiced)],
    ["On air", period(labels.flight_from.at(buy), labels.flight_to.at(buy)) || "—"],
    ["Agency", about.agency ?? "—"],
  ];
  const weeks = shares.filter((share) => share.amount || share.week);
  const columns = [
    ["Week of", (share) => day(share.week) || "No dates"],
    ["Station", (share) => nameOf("station", core.stations.station.at(share.station))],
    ["Amount", (share) => [exactDollars(share.amount), marks(null, null, share)], "amount"],
  ];
  const records = () => weeks.map((share) => (
    { week: share.week, ...stationRecord(share.station), amount: money(share.amount), estimated_amount: money(share.estimated), needs_review_amount: money(share.unreviewed) }));
  return [
    back,
    h(".profile", h("",
      h("h2", link({}, { sponsor: core.buys.sponsor.at(buy) ?? NONE }, sponsorOfBuy(buy))),
      h("p.note", joined(...places.map(({ station, market }) => nameOf("station", station ?? labels.printed.at(buy)) + (market ? `, ${market}` : "")), order && `Order ${order}`, race, party && nameOf("party", party))))),
    h("dl.facts", facts.map(([name, value, remark]) => h("", h("dt", name), h("dd", value, remark && h("small", remark))))),
    about.review_reason && h("p.notice.unsure", h("b", "Unreviewed: "), `${about.review_reason}.`),
    about.note && h("p.note", `${sentence(about.note)}.`),
    documentsSection(rowsOf(part.documents).filter((row) => row.buy === buy)),
    weeks.length > 0 && section({ name: "weeks", title: "Its weeks", records }, table(columns, weeks)),
  ];
}
