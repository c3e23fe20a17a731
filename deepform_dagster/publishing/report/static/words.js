// How amounts, dates and codes are written. Amounts are whole cents, and dates are ISO text.

// Each state's column and row on the tile map, and its name.
const TILES = Object.fromEntries(
  `AK 1 1 Alaska, ME 11 1 Maine, WI 6 2 Wisconsin, VT 10 2 Vermont, NH 11 2 New Hampshire,
  WA 1 3 Washington, ID 2 3 Idaho, MT 3 3 Montana, ND 4 3 North Dakota, MN 5 3 Minnesota,
  IL 6 3 Illinois, MI 7 3 Michigan, NY 9 3 New York, MA 10 3 Massachusetts, OR 1 4 Oregon,
  NV 2 4 Nevada, WY 3 4 Wyoming, SD 4 4 South Dakota, IA 5 4 Iowa, IN 6 4 Indiana, OH 7 4 Ohio,
  PA 8 4 Pennsylvania, NJ 9 4 New Jersey, CT 10 4 Connecticut, RI 11 4 Rhode Island,
  CA 1 5 California, UT 2 5 Utah, CO 3 5 Colorado, NE 4 5 Nebraska, MO 5 5 Missouri,
  KY 6 5 Kentucky, WV 7 5 West Virginia, VA 8 5 Virginia, MD 9 5 Maryland, DE 10 5 Delaware,
  AZ 2 6 Arizona, NM 3 6 New Mexico, KS 4 6 Kansas, AR 5 6 Arkansas, TN 6 6 Tennessee,
  NC 7 6 North Carolina, SC 8 6 South Carolina, DC 9 6 District of Columbia, OK 4 7 Oklahoma,
  LA 5 7 Louisiana, MS 6 7 Mississippi, AL 7 7 Alabama, GA 8 7 Georgia, HI 1 8 Hawaii,
  TX 4 8 Texas, FL 9 8 Florida, PR 11 8 Puerto Rico`
    .split(",")
    .map((tile) => tile.trim().split(" "))
    .map(([code, column, row, ...name]) => [code, { column, row, name: name.join(" ") }]),
);

const NONE = "none"; // stands for a blank value in an address
const SIDES = [
  { party: "DEM", title: "Democratic" },
  { party: "REP", title: "Republican" },
  { party: "other", title: "Other parties" },
  { party: NONE, title: "No known party" },
];
const NAMES = new Map([
  ["party", { ...Object.fromEntries(SIDES.map((side) => [side.party, side.title])), LIB: "Libertarian", GRE: "Green", IND: "Independent" }],
  ["type", { candidate: "Candidate", party: "Party committee", outside_group: "Outside group", ballot_measure: "Ballot measure", other: "Other" }],
  ["service", { CABLE: "Cable", FM: "FM radio", AM: "AM radio", DBS: "Satellite TV", SDARS: "Satellite radio" }],
  ["state", { ...Object.fromEntries(Object.entries(TILES).map(([code, tile]) => [code, tile.name])), GU: "Guam", VI: "U.S. Virgin Islands" }],
]);
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const DOLLARS = [0, 2].map((places) => new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", minimumFractionDigits: places, maximumFractionDigits: places }));
const SHORT_DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", notation: "compact", maximumSignificantDigits: 2 });

const isBlank = (value) => value == null || Number.isNaN(value);
const dollars = (cents) => (isBlank(cents) ? "—" : DOLLARS[0].format(cents / 100));
const exactDollars = (cents) => (isBlank(cents) ? "—" : DOLLARS[1].format(cents / 100));
const shortDollars = (cents) => SHORT_DOLLARS.format(cents / 100);
const number = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sentence = (text) => (text ? text[0].toUpperCase() + text.slice(1) : "");
const joined = (...parts) => parts.filter(Boolean).join(" · ");
const shortDay = (iso) => `${MONTHS[iso.slice(5, 7) - 1]} ${Number(iso.slice(8, 10))}`;
const day = (iso) => (iso ? `${shortDay(iso)}, ${iso.slice(0, 4)}` : "");
const daysAfter = (iso, days) => new Date(Date.parse(iso) + days * 864e5).toISOString().slice(0, 10);
const sideOf = (party) => (party === null ? 3 : { DEM: 0, REP: 1 }[party] ?? 2);

function percent(part, whole) {
  const share = Math.abs((100 * part) / whole);
  return share < 1 ? "<1%" : share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

function period(from, to) {
  if (!from || !to || from === to) return day(from ?? to);
  return `${from.slice(0, 4) === to.slice(0, 4) ? shortDay(from) : day(from)} – ${day(to)}`;
}

// Search ignores case, accents, spacing and punctuation. `|` stays, to keep joined values apart.
const spaced = (text) => (text ?? "").normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}|\s-]/gu, "").replace(/[\s-]+/g, " ");
const squashed = (text) => spaced(text).replaceAll(" ", "");
