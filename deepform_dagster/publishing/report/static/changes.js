// What is new, changed or cancelled, the latest first.

const CHANGES = ["new", "increased", "reduced", "cancelled", "invoiced", "withdrawn"];

async function changesSection(view, isTop) {
  const [{ changes }, { buys: labels }] = await Promise.all([loadPart("changes"), loadPart("labels")]);
  // The filters choose buys; all of a chosen buy's changes are listed.
  const { facts, rows: shares } = await select(view);
  const isChosen = new Uint8Array(sides.length);
  for (const row of shares) isChosen[facts.buy[row]] = 1;
  const isRecent = changes.day.values.map((value) => !view.since || value >= view.since);
  const isWanted = changes.change.values.map((value) => !view.change || value === view.change);
  const rows = [];
  for (let row = 0; row < changes.buy.length; row++) {
    if (isChosen[changes.buy[row]] && isRecent[changes.day.codes[row]] && isWanted[changes.change.codes[row]]) rows.push(row);
  }

  const hasMoved = (row) => changes.change.at(row) !== "new" && changes.before[row] !== changes.after[row];
  const amounts = (row) => [dollars(changes.after[row]), hasMoved(row) && h("small", `was ${dollars(changes.before[row])}`)];
  const columns = [
    ["Sponsor", (row) => {
      const buy = changes.buy[row];
      return [buyLink(view, labels, buy, partyDot(core.buys.party.at(buy)), sponsorOfBuy(buy)), h("small", core.buys.race.at(buy))];
    }, "name"],
    ["Station", (row) => stationCell(changes.station[row], labels.printed.at(changes.buy[row]))],
    ["Change", (row) => [h(`span.tag.${changes.change.at(row)}`, sentence(changes.change.at(row))), h("small", day(changes.day.at(row)))], "nowrap"],
    ["The buy's amount", amounts, "amount lead"],
  ];
  const records = () => rows.map((row) => ({
    changed_on: changes.day.at(row),
    change: changes.change.at(row),
    ...buyRecord(labels, changes.buy[row]),
    ...stationRecord(changes.station[row]),
    amount_before: money(changes.before[row]),
    amount_after: money(changes.after[row]),
  }));
  return section(
    { name: "changes", title: "Latest changes", note: "By the day on which a document was filed or, failing that, first seen.", records: rows.length > 0 && records },
    rows.length ? h(".stacks", isTop ? table(columns, rows.slice(0, TOP_ROWS)) : pagedTable(view, columns, rows)) : empty("No change matches these filters."),
    isTop && rows.length > TOP_ROWS && h("p.more", link(view, { view: "changes" }, "All changes")),
  );
}
