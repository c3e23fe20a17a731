// Each station's dollars beside how many of its files they rest on.

const FILE_COUNTS = { listed: "Files", read: "Read", failed: "Failed", awaiting_review: "To review" };

// A row for each station that passes the view's filters on place and year.
function coverageOf(view) {
  const { coverage, stations } = core;
  const passes = passing(view, "station");
  const rows = new Map();
  coverage.station.forEach((index, row) => {
    if (!passes[index] || (view.year && coverage.year.at(row) !== view.year)) return;
    const name = stations.station.codes[index];
    if (!rows.has(name)) rows.set(name, { ...rowOf(stations, index), index });
    for (const count of ["is_listed", ...Object.keys(FILE_COUNTS)]) rows.get(name)[count] = (rows.get(name)[count] ?? 0) + coverage[count][row];
  });
  return [...rows.values()];
}

async function stationsView(view) {
  const totals = new Map(totalsBy(await select(view), "station").map((total) => [total.value, total]));
  const words = await searchBits(view.q);
  const rows = coverageOf(view).filter((row) => totals.has(row.station) || words.stations[row.index] === words.all);
  const amountOf = (row) => totals.get(row.station)?.amount ?? (row.read || (row.is_listed && !row.listed) ? 0 : null);
  rows.sort((a, b) => (amountOf(b) ?? -1e15) - (amountOf(a) ?? -1e15) || b.listed - a.listed);
  const own = (row) => ({ station: row.station ?? NONE });
  const amount = (row) => {
    const total = totals.get(row.station);
    if (total) return [figure(view, own(row), total.amount), marks(view, own(row), total)];
    return amountOf(row) === null ? h("span.tag", row.listed ? "Not read" : "Not collected") : "$0";
  };
  const name = (row) => [
    link(view, own(row), { "data-row": "" }, nameOf("station", row.station)),
    h("small", joined(row.market, row.state, row.network ?? (row.service && nameOf("service", row.service)))),
  ];
  const counts = Object.entries(FILE_COUNTS).map(([count, title]) => [title, (row) => row.listed > 0 && number(row[count]), "amount titled"]);
  const records = () => rows.map(({ station, market, state, service, network, ...row }) => ({
    station, market, state, service, network,
    amount: money(amountOf({ station, ...row })),
    is_listed: Boolean(row.is_listed),
    ...Object.fromEntries(Object.keys(FILE_COUNTS).map((count) => [`files_${count}`, row[count]])),
  }));
  const note = `Files were collected from ${number(rows.filter((row) => row.station && row.is_listed).length)} of these ${counted(rows.filter((row) => row.station).length, "station")}. `
    + "“Not collected” does not mean that nothing was spent. The counts of files follow only the filters on place.";
  return section(
    { name: "stations", title: "Coverage by station", note, records: rows.length > 0 && records },
    rows.length ? h(".stacks", pagedTable(view, [["Station", name, "name"], ...counts, ["Amount", amount, "amount lead"]], rows)) : empty("No station matches these filters."),
  );
}
