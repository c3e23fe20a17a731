// The first view, and the rankings that it shows the top of.

const TOP_ROWS = 8;
const MAP_SHADES = 5;
const PARTY_BASES = {
  fec: "its FEC registration",
  name: "its printed name",
  folder: "the station's folder",
  expenditures: "its independent expenditures",
  product: "its orders' product line",
};

const isKnown = (facet) => columnOf(facet).values.some(Boolean);
const noRaces = () => empty("No sponsor's race is known. ", h("code", "deepform fec"), " fetches the FEC's records of candidates, and the next run fills this in.");
const noPlaces = () => empty("No station could be placed. ", h("code", "deepform stations"), " fetches the FCC's table of stations, and the next run fills this in.");
const noBuys = () => empty(sides.length ? "No buy matches these filters. That may only mean that its station's files were not collected: see Stations." : "None of these files counts as spending. Forms, letters and other papers with no order or invoice do not.");

function aboutSponsor(id) {
  const { type, race, party } = sponsors.get(id) ?? {};
  return joined(type && nameOf("type", type), race, party && nameOf("party", party));
}

function sponsorRecord(id) {
  const { name, type, party, race } = sponsors.get(id) ?? {};
  return { sponsor: name, sponsor_type: type, party, race, sponsor_id: id };
}

// One facet's values by their dollars. With `more`, only the top, and a link to that view.
function ranking(view, selection, facet, title, more) {
  const totals = totalsBy(selection, facet);
  const [known, unknown] = [totals.filter((total) => total.value), totals.find((total) => !total.value)];
  const own = (total) => ({ [facet]: total.value ?? NONE });
  const isSponsor = facet === "sponsor";
  const largest = Math.max(known[0]?.amount ?? 0, 1);
  const name = (total) => [
    link(view, own(total), { "data-row": "" }, nameOf(facet, total.value)),
    isSponsor && h("small", aboutSponsor(total.value)),
    sideBar(total, largest),
    (facet === "race" || facet === "type") && total.bySide.filter(Boolean).length > 1 && h("small.by-side", SIDES.map(({ party, title }, side) => (
      total.bySide[side] !== 0 && h("span", h(`i.dot.side-${side}`), `${title} `, figure(view, { ...own(total), party }, total.bySide[side]))))),
  ];
  const columns = [
    [FACETS[facet].title, name, "name"],
    ...(more ? [] : [["Buys", (total) => link(view, { ...own(total), view: "buys" }, number(total.buys)), "amount wide-only"]]),
    ["Amount", (total) => [figure(view, own(total), total.amount), marks(view, own(total), total)], "amount"],
  ];
  const names = ({ value }) => (isSponsor ? sponsorRecord(value) : { [facet]: value });
  return section(
    { name: `${facet}s`, title, records: () => totals.map((total) => ({ ...names(total), ...totalRecord(total) })) },
    known.length > 0 && (more ? table(columns, known.slice(0, TOP_ROWS)) : pagedTable(view, columns, known)),
    unknown && h("p.note", `${nameOf(facet, null)}: `, figure(view, own(unknown), unknown.amount)),
    more && known.length > TOP_ROWS && h("p.more", link(view, { view: more }, `All ${facet}s`)),
  );
}

async function mapSection(view, selection) {
  if (!isKnown("state")) return section({ name: "states", title: "By state" }, noPlaces());
  // The other states stay on the map, so that one can go from state to state.
  const totals = totalsBy(view.state ? await select({ ...view, state: null }) : selection, "state");
  const byState = new Map(totals.map((total) => [total.value, total]));
  const largest = Math.max(...totals.filter((total) => total.value).map((total) => total.amount), 1);
  const collected = new Set(coverageOf({ year: view.year }).filter((row) => row.is_listed).map((row) => row.state));
  const tile = ([code, { column, row, name }]) => {
    const amount = byState.get(code)?.amount;
    const shade = amount > 0 ? Math.ceil(MAP_SHADES * Math.sqrt(amount / largest)) : 0;
    const hasFiles = amount !== undefined || collected.has(code);
    const label = `${name}: ${hasFiles ? dollars(amount ?? 0) : "no files collected"}`;
    const attributes = { class: hasFiles ? `shade-${shade}` : "uncollected", title: label, "aria-label": label, "aria-current": view.state === code || null };
    const content = [attributes, h("b", code), amount !== undefined && h("span", shortDollars(amount))];
    return styled(hasFiles ? link(view, { state: code }, content) : h("span", { role: "img" }, content), { gridArea: `${row} / ${column}` });
  };
  const elsewhere = totals.filter((total) => !TILES[total.value] && total.amount);
  return section(
    {
      name: "states",
      title: "By state",
      note: "Where the station is licensed; its signal may cross state lines.",
      records: () => totals.map((total) => ({ state: total.value, ...totalRecord(total) })),
    },
    h(".map", Object.entries(TILES).map(tile)),
    h("p.legend",
      h("span", "Less", Array.from({ length: MAP_SHADES }, (_, shade) => h(`i.shade-${shade + 1}`)), `More, up to ${shortDollars(largest)}`),
      h("span", h("i.shade-0"), "No spending"),
      h("span", h("i.uncollected"), "No files collected")),
    elsewhere.map((total) => h("p.note", `${nameOf("state", total.value)}: `, figure(view, { state: total.value ?? NONE }, total.amount))),
  );
}

function sponsorHeading(id) {
  const sponsor = sponsors.get(id);
  if (!sponsor) return null;
  const basis = sponsor.party && `, by ${PARTY_BASES[sponsor.party_basis] ?? sponsor.party_basis}`;
  const committee = sponsor.committee && h("a", { href: `https://www.fec.gov/data/committee/${encodeURIComponent(sponsor.committee)}/` }, `FEC ${sponsor.committee}`);
  const merging = root.dataset.sponsors && h("a.button", { href: root.dataset.sponsors + encodeURIComponent(id), "data-key": "m" }, "Merge or separate");
  return h(".profile", h("", h("h2", sponsor.name), h("p.note", joined(sponsor.candidate, aboutSponsor(id)), basis, committee && [" · ", committee])), merging);
}

function summary(view, selection) {
  const [total] = totalsBy(selection);
  const [ordered, invoiced] = ["ordered", "invoiced"].map((measure) => totalOf(selection, measure));
  const side = ({ party, title }, index) => total.bySide[index] !== 0 && h("li",
    h("span", h(`i.dot.side-${index}`), title), figure(view, { party: view.party ?? party }, total.bySide[index]));
  const part = (name, cents, words) => cents !== 0 && h(`li.${name}`, figure(view, { part: name }, cents), cents < 0 && " in credits", words);
  const isUnmatched = !core.sponsors.committee.values.some(Boolean);
  return h("section.summary", { id: "summary" },
    h("",
      h("p.total", figure(view, {}, total.amount), h("span", ` in ${counted(total.buys, "buy")}`)),
      sideBar(total, sum(total.bySide.map((cents) => Math.max(cents, 0)))),
      h("ul.sides", SIDES.map(side)),
      isUnmatched && h("p.note", "No sponsor was matched to the FEC's records, so few have a party. ", h("code", "deepform fec"), " fetches them.")),
    h("ul.parts",
      part("estimated", total.estimated, " is estimated: prorated over its weeks, not read from a schedule."),
      part("unreviewed", total.unreviewed, " is unreviewed: it rests on values that a person should check."),
      ordered !== 0 && invoiced !== 0 && h("li", figure(view, { part: "ordered" }, ordered), " was ordered and ", figure(view, { part: "invoiced" }, invoiced),
        " invoiced. They overlap, so never add them."),
      !ordered !== !invoiced && h("li", ordered ? "All of it is as ordered, and none as invoiced." : "All of it is as invoiced.")));
}

async function overview(view) {
  const selection = await select(view);
  if (!selection.rows.length) return [sponsorHeading(view.sponsor), noBuys()];
  // The largest file can wait until the rest is on the screen.
  const latest = h("");
  root.addEventListener("shown", async () => latest.isConnected && latest.append(await changesSection(view, true).catch(failure)), { once: true });
  const place = view.market || view.station || !isKnown("market") ? ["station", "Top stations", "stations"] : ["market", "Top markets", "markets"];
  const contest = view.race || !isKnown("race") ? ["type", "By type of sponsor", "sponsors"] : ["race", "Top races", "races"];
  const where = h(".pair", await mapSection(view, selection), ranking(view, selection, ...place));
  const who = h(".pair", !view.sponsor && ranking(view, selection, "sponsor", "Top sponsors", "sponsors"), ranking(view, selection, ...contest));
  return [sponsorHeading(view.sponsor), summary(view, selection), weeksSection(view, selection), isKnown("state") ? [where, who] : [who, where], latest];
}

const rankingView = (facet, title) => async (view) => {
  const selection = await select(view);
  if (facet === "market" && !isKnown(facet)) return noPlaces();
  if (facet === "race" && !isKnown(facet)) return noRaces();
  return selection.rows.length ? ranking(view, selection, facet, title) : noBuys();
};
