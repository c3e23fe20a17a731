// Spending by week and side, drawn with Chart.js.

const LONGEST_GAP_DAYS = 26 * 7;
const LABEL_PIXELS = 84;
const LEAST_SEEN = 0.02; // of the tallest bar: a smaller mark or credit would only smudge the axis

let chart;

// Chart.js's own resizing blanks the canvas for a frame, which can end up in a print or a picture.
function fitChart() {
  const box = chart?.canvas?.parentElement;
  if (box && box.clientWidth !== chart.width) chart.resize(box.clientWidth, box.clientHeight);
}

addEventListener("resize", () => setTimeout(fitChart, 200));

// A slot for each bar: every week with dollars, the empty weeks between them, and the dollars with
// no dates. A long gap becomes one break, so that a misread year cannot squash the chart.
function slotsFor(weeks) {
  const slots = [];
  for (const week of weeks) {
    const last = slots.at(-1)?.value;
    if (last && (!week.value || week.value > daysAfter(last, LONGEST_GAP_DAYS))) slots.push({ isBreak: true });
    else if (last) for (let value = daysAfter(last, 7); value < week.value; value = daysAfter(value, 7)) slots.push({ value });
    slots.push(week);
  }
  return slots;
}

// Labels the last bar if it is undated, then the longest stretches between breaks, as room allows.
function labeledSlots(slots, width) {
  const step = Math.ceil((slots.length * LABEL_PIXELS) / width);
  const stretches = [[]];
  slots.forEach((slot, index) => (slot.isBreak ? stretches.push([]) : stretches.at(-1).push(index)));
  const chosen = slots.at(-1).value ? [] : [slots.length - 1];
  for (const index of stretches.sort((a, b) => b.length - a.length).flat()) {
    if (chosen.every((other) => Math.abs(other - index) >= step)) chosen.push(index);
  }
  return chosen.sort((a, b) => a - b).map((value) => ({ value }));
}

function drawBreaks({ ctx, chartArea, scales }, slots) {
  ctx.save();
  ctx.strokeStyle = Chart.defaults.color;
  ctx.setLineDash([2, 4]);
  ctx.beginPath();
  for (const index of [...slots.keys()].filter((each) => slots[each].isBreak)) {
    ctx.moveTo(scales.x.getPixelForValue(index), chartArea.top);
    ctx.lineTo(scales.x.getPixelForValue(index), chartArea.bottom);
  }
  ctx.stroke();
  ctx.restore();
}

const weekName = (value) => (value ? `Week of ${day(value)}` : "No dates");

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
  const tallest = Math.max(...weeks.map((week) => Math.abs(week.amount ?? 0)));
  const unreviewed = weeks.map((week) => (Math.abs(week.unreviewed) > LEAST_SEEN * tallest ? week.unreviewed : null));
  const min = datasets.some(({ data }) => data.some((cents) => cents < -LEAST_SEEN * tallest)) ? undefined : 0;
  const ticks = { type: "line", stack: "unreviewed", order: -1, data: unreviewed, showLine: false, pointStyle: "line", pointRadius: 4, borderColor: style.color, pointBorderWidth: 2 };
  const isFirstOfSide = ({ dataset }) => datasets.find((each) => each.side === dataset.side) === dataset;
  const weekOf = ([{ dataIndex }]) => weeks[dataIndex];
  const tooltip = {
    displayColors: false,
    filter: (item) => isFirstOfSide(item) && weeks[item.dataIndex].bySide?.[item.dataset.side],
    callbacks: {
      title: (items) => (items.length ? `${weekName(weekOf(items).value)}: ${dollars(weekOf(items).amount)}` : ""),
      label: ({ dataset: { side }, dataIndex }) => `${SIDES[side].title}: ${dollars(weeks[dataIndex].bySide[side])}`,
      footer: (items) => ["estimated", "unreviewed"].filter((part) => items.length && weekOf(items)[part]).map((part) => `${dollars(weekOf(items)[part])} ${part}`),
    },
  };
  const spansYears = new Set(weeks.filter(({ value }) => value).map(({ value }) => value.slice(0, 4))).size > 1;
  const label = ({ value }) => (value ? [shortDay(value), ...(spansYears ? [value.slice(0, 4)] : [])] : ["No", "dates"]);
  [canvas.width, canvas.height] = [canvas.parentElement.clientWidth, canvas.parentElement.clientHeight];
  Chart.defaults.color = style.getPropertyValue("--grey").trim();
  Chart.defaults.font.family = style.fontFamily;
  chart = new Chart(canvas, {
    type: "bar",
    data: { labels: weeks.map(label), datasets: [...datasets, ticks] },
    plugins: [{ id: "breaks", beforeDatasetsDraw: (drawn) => drawBreaks(drawn, weeks) }],
    options: {
      animation: false,
      responsive: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      datasets: { bar: { categoryPercentage: 0.92, maxBarThickness: 64 } },
      plugins: { legend: { display: false }, tooltip },
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          ticks: { maxRotation: 0, autoSkip: false },
          afterBuildTicks: (scale) => (scale.ticks = labeledSlots(weeks, scale.chart.width)),
        },
        y: { stacked: true, min, border: { display: false }, grid: { color: "#ecebe6" }, ticks: { maxTicksLimit: 6, callback: shortDollars } },
      },
      onClick(_, [bar]) {
        if (weeks[bar?.index]?.buys) location.hash = addressOf({ ...filtersOf(view), view: "buys", week: weeks[bar.index].value ?? NONE });
      },
    },
  });
}

function weeksSection(view, selection) {
  const all = totalsBy(selection, "week").filter((week) => week.value || week.amount);
  all.sort((a, b) => ((a.value ?? "z") < (b.value ?? "z") ? -1 : 1));
  const weeks = slotsFor(all);
  const canvas = h("canvas", { role: "img", "aria-label": "Dollars by week and party. The table below has the figures." });
  if (weeks.length) root.addEventListener("shown", () => canvas.isConnected && drawChart(canvas, view, weeks), { once: true });

  const undated = all.find((week) => !week.value);
  const legend = [
    all.some((week) => week.estimated) && h("span", h("i.pale"), "Pale: estimated"),
    all.some((week) => week.unreviewed) && h("span", h("i.tick"), "Unreviewed, up to the mark"),
    weeks.some((week) => week.isBreak) && h("span", h("i.break"), "A break in time"),
    undated && h("span.undated", "The last bar: ", figure(view, { week: NONE }, undated.amount), " with no dates"),
  ];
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
      note: "Weeks start on Monday. Choose one to see its buys.",
      records: () => all.map((week) => ({ week: week.value, ...totalRecord(week) })),
    },
    weeks.length ? [h(".chart", canvas), h("p.legend", legend)] : empty("These buys have no dollars."),
    details,
  );
}
