const SERIES = 6, DASHES = ["", "7 4", "2 4", "10 3 2 3"];

function seriesSwatch(executor, index) {
  return swatch(`series-${index % SERIES}`, executor.label);
}

function tablesView(tables) {
  const cell = ({text, change, tone = ""}) =>
    html("td", {class: tone}, text, change && html("small", {class: tone || "faint"}, change));
  return html("section", {class: "panel scrolls"}, html("table", {}, tables.map(({rows}) =>
    html("tbody", {},
      html("tr", {}, rows[0].map(heading => html("th", {}, heading.text))),
      rows.slice(1).map(row => html("tr", {}, row.map(cell)))))));
}

function executorCard(executor, index) {
  const remarks = executor.remarks.map(({topic, text}) => html("p", {},
    html("strong", {class: "worse"}, topic), `: ${text} `,
    executor.findings.filter(finding => finding.kind === topic).map(finding =>
      html("a", {href: `#timeline-${finding.timeline}`}, "See its timeline"))));
  return panel(seriesSwatch(executor, index), html("div", {class: "body"},
    remarks.length ? remarks : html("p", {class: "better"}, "No findings.")));
}

// The share of wakes that waited at least so long. Both axes are logarithmic, to show the tail.
function tailChart(executors, key, unit, word) {
  const [width, height, left, right, top, bottom] = [560, 250, 66, 36, 14, 28];
  const series = executors.map(executor => executor.delays[key]);
  const totals = series.map(pairs => pairs.reduce((sum, pair) => sum + pair[1], 0));
  const longest = Math.max(...series.map(pairs => pairs.at(-1)?.[0] ?? 0));
  const across = Math.max(Math.ceil(Math.log10(longest / unit)), 1);
  const down = clamp(Math.ceil(Math.log10(Math.max(...totals))), 1, 6);
  const place = value => value < unit ? value / unit / 2 : 0.5 + Math.log10(value / unit);
  const x = value => left + (width - left - right) * place(value) / (across + 0.5);
  const y = share => top + (height - top - bottom) * Math.min(-Math.log10(share) / down, 1);
  const chart = svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img"});
  for (let power = 0; power <= down; power++) {
    const at = y(10 ** -power);
    chart.append(svg("line", {x1: left, x2: width - right, y1: at, y2: at}),
      svg("text", {x: left - 8, y: at + 4, "text-anchor": "end"}, `${100 / 10 ** power}%`));
  }
  for (const value of [0, ...Array.from({length: across + 1}, (_, power) => unit * 10 ** power)]) {
    chart.append(svg("line", {x1: x(value), x2: x(value), y1: top, y2: height - bottom}),
      svg("text", {x: x(value), y: height - 10, "text-anchor": "middle"}, word(value)));
  }
  series.forEach((pairs, index) => {
    let d = `M${x(0)} ${y(1)}`, longer = totals[index];
    for (const [value, count] of pairs) d += `H${x(value)}V${y((longer -= count) / totals[index])}`;
    chart.append(svg("path", {d, stroke: `var(--series-${index % SERIES})`,
                              "stroke-dasharray": DASHES[index % DASHES.length]},
      svg("title", {}, executors[index].label)));
  });
  return [chart, html("div", {class: "bar legend"}, executors.map(seriesSwatch))];
}

function divergenceView({executors, divergence}, timelines) {
  if (!divergence) return html("p", {}, "No scenario was found on which they order tasks differently.");
  const sides = divergence.runs.map(({parts_at: parting}, side) => {
    const run = readRun(timelines[side]);
    const list = html("div", {class: "rows steps"});
    const chart = new Chart(run, go);
    function go(step) {
      chart.select(step);
      list.replaceChildren(...stepRows(run, step, go));
    }
    go(Math.min(parting, run.steps.length - 1));
    const title = [seriesSwatch(executors[side], side), " · ",
                   html("a", {href: `#timeline-${side}`}, "Open this timeline")];
    return panel(title, chart.canvas, chartLegend(run), list);
  });
  return [panel("The smallest scenario found on which they order tasks differently",
                scenarioView(divergence.scenario).element),
          html("div", {class: "cards"}, sides)];
}

function showComparison(main, comparison, timelines) {
  const {executors, thresholds} = comparison;
  document.title = executors.map(executor => executor.label).join(" against ");
  fill(main, {}, [
    html("header", {},
      html("h1", {}, executors.map(executor => executor.label).join("  ·  ")),
      html("p", {class: "faint"}, comparison.footnote)),
    thresholds.length > 0 && panel("Thresholds", html("div", {class: "body"},
      thresholds.map(({status, message}) => html("p", {},
        html("strong", {class: status === "kept" ? "better" : "worse"}, status), `: ${message}`)))),
    html("div", {class: "cards"}, executors.map(executorCard)),
    executors.some(executor => executor.delays.polls.length) && html("div", {class: "cards"},
      panel("Share of wakes that waited longer than so many polls",
            tailChart(executors, "polls", 1, countWord)),
      panel("Share of wakes that waited longer than so much virtual time",
            tailChart(executors, "time_ns", 1e4, durationWord))),
    tablesView(comparison.tables),
    "divergence" in comparison && divergenceView(comparison, timelines),
  ]);
}
