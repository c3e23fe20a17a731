// What candidates paid for 30 seconds, beside what outside groups paid in the same program.

const PAYERS = ["candidate", "outside_group"];

async function selectProgram(view) {
  const { rates } = await loadPart("rates");
  const code = rates.program.values.indexOf(view.program);
  return narrowed(await select(view, rates), (row) => rates.program.codes[row] === code);
}

// One row for each station's program, those with the most spots on both sides first.
function ratesByProgram({ facts, rows }) {
  const programs = new Map();
  const payerOfType = core.buys.type.values.map((type) => PAYERS.indexOf(type));
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const key = facts.program.codes[row] * core.stations.station.length + facts.station[row];
    let found = programs.get(key);
    if (!found) programs.set(key, (found = { station: facts.station[row], program: facts.program.at(row), spots: [0, 0], paid: [0, 0] }));
    const payer = payerOfType[core.buys.type.codes[facts.buy[row]]];
    found.spots[payer] += facts.spots[row];
    found.paid[payer] += facts.paid_per_30s[row];
  }
  const fewest = ({ spots }) => Math.min(spots[0], spots[1]);
  return [...programs.values()].sort((a, b) => fewest(b) - fewest(a));
}

async function ratesView(view) {
  const rows = ratesByProgram(await select(view, (await loadPart("rates")).rates));
  const rate = (row, payer) => Math.round(row.paid[payer] / row.spots[payer]);
  const ratio = (row) => rate(row, 1) / rate(row, 0);
  const ratios = Float64Array.from(rows, ratio).filter(Number.isFinite).sort();
  const median = (ratios[(ratios.length - 1) >> 1] + ratios[ratios.length >> 1]) / 2;
  const rateCell = (payer) => (row) => {
    const own = { station: core.stations.station.at(row.station), program: row.program, type: PAYERS[payer] };
    return row.spots[payer] ? [figure(view, own, rate(row, payer)), h("small", counted(row.spots[payer], "spot"))] : "—";
  };
  const columns = [
    ["Program", (row) => h("b", row.program), "name"],
    ["Station", (row) => stationCell(row.station)],
    ["Candidates", rateCell(0), "amount titled"],
    ["Outside groups", rateCell(1), "amount titled"],
    ["Ratio", (row) => (Number.isFinite(ratio(row)) ? `${ratio(row).toFixed(1)}×` : "—"), "amount titled"],
  ];
  const records = () => rows.map((row) => ({
    ...stationRecord(row.station),
    program: row.program,
    candidate_rate_per_30s: money(rate(row, 0)),
    candidate_spots: row.spots[0],
    outside_group_rate_per_30s: money(rate(row, 1)),
    outside_group_spots: row.spots[1],
  }));
  const note = "The average gross rate for 30 seconds, in programs that both a candidate and an outside group bought from one station. "
    + "Before an election the law gives candidates a station's lowest rate. The class of time and the week change the price too, so narrow the dates to compare like with like.";
  return section(
    { name: "rates", title: "What 30 seconds cost", note, records },
    ratios.length > 0 && h("p.finding", `In the middle one of ${counted(ratios.length, "program")}, outside groups paid `, h("b", `${median.toFixed(1)} times`), " what candidates did."),
    rows.length ? h(".stacks", pagedTable(view, columns, rows)) : empty("No program here was bought by both a candidate and an outside group."),
  );
}
