// Which dollars a view shows, and their sums. A view is the object that the address spells out.
//
// Dollars are rows of "facts": a buy's share of one week at one station. The buys and the stations
// hold what the rows are filtered and grouped by.

const FACETS = {
  year: { title: "Election", of: "buy" },
  state: { title: "State", of: "station" },
  market: { title: "Market", of: "station" },
  race: { title: "Race", of: "buy" },
  party: { title: "Party", of: "buy" },
  type: { title: "Sponsor type", of: "buy" },
  service: { title: "Service", of: "station" },
  station: { title: "Station", of: "station" },
  sponsor: { title: "Sponsor", of: "buy" },
};
const FILTERS = ["q", ...Object.keys(FACETS), "from", "to", "week"];
const MEASURES = ["amount", "estimated", "unreviewed", "ordered", "invoiced"];
const MOST_WORDS = 12;

let core; // the tables `shares`, `buys`, `stations`, `sponsors` and `coverage`
let sponsors; // by id
let sides; // each buy's place in SIDES
let searched; // the text that search looks in, made when it is first needed

async function loadCore() {
  core = await loadPart("core");
  sponsors = new Map(rowsOf(core.sponsors).map((sponsor) => [sponsor.id, sponsor]));
  const { values, codes } = core.buys.party;
  const sideOfCode = values.map(sideOf);
  sides = Uint8Array.from(codes).map((code) => sideOfCode[code]);
}

const columnOf = (facet) => (FACETS[facet].of === "buy" ? core.buys : core.stations)[facet];

function nameOf(facet, value) {
  if (value === null || value === NONE) return facet === "party" ? SIDES[3].title : `${FACETS[facet].title} not known`;
  if (facet === "sponsor") return sponsors.get(value)?.name ?? value;
  const names = NAMES.get(facet) ?? {};
  return Object.hasOwn(names, value) ? names[value] : value;
}

// For each buy or each station, whether it passes the view's facets.
function passing(view, of) {
  const passes = new Uint8Array(columnOf(of === "buy" ? "sponsor" : "station").length).fill(1);
  for (const facet of Object.keys(FACETS).filter((each) => FACETS[each].of === of && view[each])) {
    const { values, codes } = columnOf(facet);
    const isOther = facet === "party" && view.party === "other";
    const fits = Uint8Array.from(values, (value) => (isOther ? sideOf(value) === 2 : (value ?? NONE) === view[facet]));
    for (let row = 0; row < passes.length; row++) passes[row] &= fits[codes[row]];
  }
  return passes;
}

// The text squashed, and then word by word.
function searchable(...texts) {
  const words = spaced(texts.join("| "));
  return `${words.replaceAll(" ", "")}| ${words}`;
}

function searchedText() {
  const about = ({ name, candidate, committee, spellings } = {}) => searchable(name, candidate, committee, spellings);
  return (searched ??= {
    sponsors: core.buys.sponsor.values.map((id) => about(sponsors.get(id))),
    races: core.buys.race.values.map((race) => searchable(race)),
    stations: rowsOf(core.stations).map(({ station, market, state }) => searchable(station, market, state, state && nameOf("state", state))),
  });
}

// Gives each buy and station a bit for each of the query's words that it holds.
async function searchBits(query = "") {
  const typed = query.split(/\s+/).filter(squashed).slice(0, MOST_WORDS);
  // One or two letters must start a word, or `NC` would find every `Inc`.
  const words = typed.map(squashed).map((word) => (/^\D\D?$/.test(word) ? ` ${word}` : word));
  const bitsOf = (texts) => Uint16Array.from(texts, (text) => words.reduce((bits, word, n) => bits | (text.includes(word) << n), 0));
  const buys = new Uint16Array(sides.length);
  if (!words.length) return { all: query.trim() ? 1 : 0, buys, stations: new Uint16Array(core.stations.station.length), bitsOf };
  const add = ({ codes }, bits) => codes.forEach((code, buy) => (buys[buy] |= bits[code]));
  const text = searchedText();
  add(core.buys.sponsor, bitsOf(text.sponsors));
  add(core.buys.race, bitsOf(text.races));
  if (words.some((word) => /\d/.test(word))) {
    const { numbers, amount } = (await loadPart("labels")).buys;
    add(numbers, bitsOf(numbers.values));
    typed.forEach((word, n) => markAmount(word, amount, buys, 1 << n));
  }
  return { all: (1 << words.length) - 1, buys, stations: bitsOf(text.stations), bitsOf };
}

// Sets the bit of the buys whose amount is the word. Whole dollars may be rounded or cut short.
function markAmount(word, amounts, buys, bit) {
  const cents = Math.abs(Math.round(100 * word.replace(/[$,]/g, "")));
  const [least, most] = word.includes(".") ? [cents, cents] : [cents - 50, cents + 99];
  for (let buy = 0; buy < buys.length; buy++) {
    if (Math.abs(amounts[buy]) >= least && Math.abs(amounts[buy]) <= most) buys[buy] |= bit;
  }
}

// A week passes if any of its days does.
function passingWeeks(view, { values }) {
  return Uint8Array.from(values, (week) => {
    if (view.week) return (week ?? NONE) === view.week;
    if (!week) return !view.from && !view.to;
    return (!view.from || daysAfter(week, 6) >= view.from) && (!view.to || week <= view.to);
  });
}

// The rows of `facts` that pass the view's filters.
async function select(view, facts = core.shares) {
  const [buys, stations, words] = [passing(view, "buy"), passing(view, "station"), await searchBits(view.q)];
  const weeks = facts.week && passingWeeks(view, facts.week);
  const weekCodes = facts.week?.codes;
  const programs = view.q && facts.program && words.bitsOf((searchedText().programs ??= facts.program.values.map((each) => searchable(each))));
  const rows = new Uint32Array(facts.buy.length);
  let count = 0;
  for (let row = 0; row < rows.length; row++) {
    const buy = facts.buy[row];
    const station = facts.station[row];
    if (!buys[buy] || !stations[station] || (weeks && !weeks[weekCodes[row]])) continue;
    const inProgram = programs ? programs[facts.program.codes[row]] : 0;
    if ((words.buys[buy] | words.stations[station] | inProgram) === words.all) rows[count++] = row;
  }
  return { facts, rows: rows.subarray(0, count) };
}

// Adds up a selection by a facet, by `week`, or else as one group. The largest comes first.
function totalsBy({ facts, rows }, by) {
  const { values, codes } = FACETS[by] ? columnOf(by) : (facts[by] ?? { values: [null] });
  const owners = FACETS[by] && facts[FACETS[by].of];
  const { amount, estimated, unreviewed, buy: buys } = facts;
  const width = 2 * SIDES.length + 2; // amount and estimated by side, then unreviewed and buys
  const sums = new Float64Array(values.length * width);
  const lastBuy = new Int32Array(values.length).fill(-1); // a buy's rows are consecutive
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const code = codes ? codes[owners ? owners[row] : row] : 0;
    const at = code * width;
    sums[at + sides[buys[row]]] += amount[row];
    sums[at + 4 + sides[buys[row]]] += estimated[row];
    sums[at + 8] += unreviewed[row];
    if (lastBuy[code] !== buys[row]) sums[at + 9]++;
    lastBuy[code] = buys[row];
  }
  const groups = [];
  values.forEach((value, code) => {
    if (codes && lastBuy[code] < 0) return;
    const at = code * width;
    const [bySide, estimatedBySide] = [sums.subarray(at, at + 4), sums.subarray(at + 4, at + 8)];
    groups.push({ value, bySide, estimatedBySide, amount: sum(bySide), estimated: sum(estimatedBySide), unreviewed: sums[at + 8], buys: sums[at + 9] });
  });
  return groups.sort((a, b) => b.amount - a.amount);
}

function sum(numbers) {
  let total = 0;
  for (let index = 0; index < numbers.length; index++) total += numbers[index];
  return total;
}

function totalOf({ facts, rows }, measure) {
  const column = facts[measure];
  let total = 0;
  for (let index = 0; index < rows.length; index++) total += column[rows[index]];
  return total;
}

// Each buy's sum of one measure, indexed by buy.
function totalsByBuy({ facts, rows }, measure) {
  const [totals, column] = [new Float64Array(sides.length), facts[measure]];
  if (column) for (let index = 0; index < rows.length; index++) totals[facts.buy[rows[index]]] += column[rows[index]];
  return totals;
}

function narrowed({ facts, rows }, keeps) {
  return { facts, rows: rows.filter(keeps) };
}
