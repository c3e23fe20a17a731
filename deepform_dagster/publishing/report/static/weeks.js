// Spending by week and side, drawn with Chart.js.

const MOST_WEEKS = 106;

let chart;

// Chart.js's own resizing blanks the canvas for a frame, which can end up in a print or a picture.
function fitChart() {
  const box = chart?.canvas?.parentElement;
  if (box && box.clientWidth !== chart.width) chart.resize(box.clientWidth, box.clientHeight);
}

addEventListener("resize", () => setTimeout(fitChart, 200));

// Every week of the two years with the most money, so that a misread year cannot squash the chart.
function drawnWeeks(dated) {
  const windows = dated.map(({ value: first }) => {
    const last = daysAfter(first, 7 * (MOST_WEEKS - 1));
    const within = dated.filter(({ value }) => value >= first && value <= last);
    return { first, last: within.at(-1).value, dollars: sum(within.map((week) => Math.abs(week.amount))) };
  });
  const { first, last } = windows.reduce((best, each) => (each.dollars > best.dollars ? each : best));
  const known = new Map(dated.map((week) => [week.value, week]));
  const weeks = [];
  for (let value = first; value <= last; value = daysAfter(value, 7)) weeks.push(known.get(value) ?? { value });
  return weeks;
}

function drawChart(canvas, view, weeks) {
  const style = getComputedStyle(root);
  const datasets = SIDES.flatMap((_, side) => {
    const color = style.getPropertyValue(`--side-${side}`).trim();
    const totals = weeks.map((week) => week.bySide?.[side] ?? 0);
    // The pale part stays within its bar, even where an estimated credit makes it negative.
    const estimated = totals.map((total, index) => [0, total, weeks[index].estimatedBySide?.[side] ?? 0].sort((a, b) => a - b)[1]);
    return [
      { side, backgroundColor: color, data: totals.map((total, index) => total - estimated[index]) },
      { side, backgroundColor: `${color}73`, data: estimated },
    ].filter((dataset) => dataset.data.some(Boolean));
  });
  const unreviewed = weeks.map((week) => week.unreviewed || null);
  const ticks = { type: "line", stack: "unreviewed", order: -1, data: unreviewed, showLine: false, pointStyle: "line", pointRadius: 4, borderColor: style.color, pointBorderWidth: 2 };
  const isFirstOfSide = ({ dataset }) => datasets.find((each) => each.side === dataset.side) === dataset;
  const weekOf = ([{ dataIndex }]) => weeks[dataIndex];
  const tooltip = {
    displayColors: false,
    filter: (item) => isFirstOfSide(item) && weeks[item.dataIndex].bySide?.[item.dataset.side],
    callbacks: {
      title: (items) => (items.length ? `Week of ${day(weekOf(items).value)}: ${dollars(weekOf(items).amount)}` : ""),
      label: ({ dataset: { side }, dataIndex }) => `${SIDES[side].title}: ${dollars(weeks[dataIndex].bySide[side])}`,
      footer: (items) => ["estimated", "unreviewed"].filter((part) => items.length && weekOf(items)[part]).map((part) => `${dollars(weekOf(items)[part])} ${part}`),
    },
  };
  const spansYears = weeks[0].value.slice(0, 4) !== weeks.at(-1).value.slice(0, 4);
  [canvas.width, canvas.height] = [canvas.parentElement.clientWidth, canvas.parentElement.clientHeight];
  Chart.defaults.color = style.getPropertyValue("--grey").trim();
  Chart.defaults.font.family = style.fontFamily;
  chart = new Chart(canvas, {
    type: "bar",
    data: { labels: weeks.map(({ value }) => (spansYears ? [shortDay(value), value.slice(0, 4)] : shortDay(value))), datasets: [...datasets, ticks] },
    options: {
      animation: false,
      responsive: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      datasets: { bar: { categoryPercentage: 0.92, maxBarThickness: 64 } },
      plugins: { legend: { display: false }, tooltip },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 28, sampleSize: 4 } },
        y: { stacked: true, border: { display: false }, grid: { color: "#ecebe6" }, ticks: { maxTicksLimit: 6, callback: shortDollars } },
      },
      onClick(_, [bar]) {
        if (bar) location.hash = addressOf({ ...filtersOf(view), view: "buys", week: weeks[bar.index].value });
      },
    },
  });
}

function weeksSection(view, selection) {
  const all = totalsBy(selection, "week").filter((week) => week.value || week.amount);
  all.sort((a, b) => ((a.value ?? "z") < (b.value ?? "z") ? -1 : 1));
  const dated = all.filter((week) => week.value);
  const weeks = dated.length ? drawnWeeks(dated) : [];
  const canvas = h("canvas", { role: "img", "aria-label": "Dollars by week and party. The table below has the figures." });
  if (weeks.length) root.addEventListener("shown", () => canvas.isConnected && drawChart(canvas, view, weeks), { once: true });

  const [first, last] = [weeks[0]?.value, weeks.at(-1)?.value];
  const notDrawn = [
    ["dated earlier", all.filter(({ value }) => value && value < first), first && { to: daysAfter(first, -1) }],
    ["dated later", all.filter(({ value }) => value && value > last), last && { from: daysAfter(last, 7) }],
    ["with no dates", all.filter(({ value }) => !value), { week: NONE }],
  ].filter(([, own]) => own.length);
  const inWeek = (week) => ({ week: week.value ?? NONE });
  const columns = [
    ["Week of", (week) => day(week.value) || "No dates", "nowrap"],
    ...SIDES.map(({ party, title }, side) => [title, (week) => week.bySide[side] !== 0 && figure(view, { ...inWeek(week), party: view.party ?? party }, week.bySide[side]), "amount wide-only"]),
    ["Total", (week) => [figure(view, inWeek(week), week.amount), marks(view, inWeek(week), week)], "amount"],
  ];
  const details = h("details", h("summary", "The weeks as a table"));
  details.addEventListener("toggle", () => details.append(table(columns, all)), { once: true });
  return section(
    {
      name: "weeks",
      title: "Week by week",
      note: "Weeks start on Monday. The pale part of a bar is estimated, and a black tick shows how much is unreviewed. Choose a week to see its buys.",
      records: () => all.map((week) => ({ week: week.value, ...totalRecord(week) })),
    },
    weeks.length ? h(".chart", canvas) : empty("No document gives dates for these dollars."),
    notDrawn.length > 0 && h("p.note.not-drawn", "Not drawn: ",
      notDrawn.map(([words, own, changes], index) => [index > 0 && "; ", figure(view, changes, sum(own.map((week) => week.amount))), ` ${words}`]), "."),
    details,
  );
}
