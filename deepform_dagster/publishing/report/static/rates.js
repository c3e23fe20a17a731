// What candidates paid for 30 seconds, beside what outside groups paid in the same program.

const PAYERS = ["candidate", "outside_group"];

async function selectProgram(view) {
  const { rates } = await loadPart("rates");
  const code = rates.program.values.indexOf(view.program);
  return narrowed(await select(view, rates), (row) => rates.program.codes[row] === code);
}

// Adds up each slot, which is a program on one station. A slot's two payers lie side by side.
function ratesBySlot({ facts, rows }) {
  const { slot, buy, spots: bought, paid_per_30s: price } = facts;
  const [spots, paid, firstRow] = [2, 2, 1].map((width) => new Float64Array(width * slot.length));
  const { values: types, codes: typeOfBuy } = core.buys.type;
  const payerOfType = types.map((type) => PAYERS.indexOf(type));
  const slots = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const at = 2 * slot[row];
    if (!spots[at] && !spots[at + 1]) {
      slots.push(slot[row]);
      firstRow[slot[row]] = row;
    }
    const payer = payerOfType[typeOfBuy[buy[row]]];
    spots[at + payer] += bought[row];
    paid[at + payer] += price[row];
  }
  const fewest = (each) => Math.min(spots[2 * each], spots[2 * each + 1]);
  return {
    rows: slots.sort((a, b) => fewest(b) - fewest(a)),
    spots: (each, payer) => spots[2 * each + payer],
    rate: (each, payer) => Math.round(paid[2 * each + payer] / spots[2 * each + payer]),
    station: (each) => facts.station[firstRow[each]],
    program: (each) => facts.program.at(firstRow[each]),
  };
}

async function ratesView(view) {
  const { rows, spots, rate, station, program } = ratesBySlot(await select(view, (await loadPart("rates")).rates));
  const ratio = (row) => rate(row, 1) / rate(row, 0);
  const ratios = new Float64Array(rows.map(ratio).filter(Number.isFinite)).sort();
  const median = (ratios[(ratios.length - 1) >> 1] + ratios[ratios.length >> 1]) / 2;
  const rateCell = (payer) => (row) => {
    const own = { station: core.stations.station.at(station(row)), program: program(row), type: PAYERS[payer] };
    return spots(row, payer) ? [figure(view, own, rate(row, payer)), h("small", counted(spots(row, payer), "spot"))] : "—";
  };
  const columns = [
    ["Program", (row) => h("b", program(row)), "name"],
    ["Station", (row) => stationCell(station(row)), "own-line"],
    ["Candidates", rateCell(0), "amount titled"],
    ["Outside groups", rateCell(1), "amount titled"],
    ["Ratio", (row) => (Number.isFinite(ratio(row)) ? `${ratio(row).toFixed(1)}×` : "—"), "amount titled"],
  ];
  const records = () => rows.map((row) => ({
    ...stationRecord(station(row)),
    program: program(row),
    candidate_rate_per_30s: money(rate(row, 0)),
    candidate_spots: spots(row, 0),
    outside_group_rate_per_30s: money(rate(row, 1)),
    outside_group_spots: spots(row, 1),
  }));
  const note = "The average gross rate for 30 seconds, in programs that both a candidate and an outside group bought from one station. "
    + "In the weeks before an election, the law gives candidates a station's lowest rate. The class of time and the week change the price too, so narrow the dates to compare like with like. Search finds programs too.";
  return section(
    { name: "rates", title: "What 30 seconds cost", note, records: rows.length > 0 && records },
    ratios.length > 0 && h("p.finding", `Across ${counted(ratios.length, "program")}, outside groups paid a median of `, h("b", `${median.toFixed(1)} times`), " what candidates did."),
    rows.length ? h(".stacks", pagedTable(view, columns, rows)) : empty("No program here was bought by both a candidate and an outside group."),
  );
}
