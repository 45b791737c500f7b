const STEPS_LISTED = 11, LINES_LISTED = 400;

// The scenario. Of a long one, only the lines around the lit one are in the page.
function scenarioView(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  const element = html("div", {class: "rows scenario"});
  let first = 0;
  const list = () => element.replaceChildren(...lines.slice(first, first + LINES_LISTED).map(
    (line, i) => html("div", {}, html("span", {class: "faint"}, first + i + 1), html("span", {}, line))));
  list();
  function light(line) {
    element.querySelector(".current")?.classList.remove("current");
    if (!line) return;
    if (line <= first || line > first + LINES_LISTED) {
      first = Math.max(line - LINES_LISTED / 2, 0);
      list();
    }
    const row = element.children[line - 1 - first];
    row.classList.add("current");
    const lowest = row.offsetTop + 2 * row.offsetHeight - element.clientHeight;
    element.scrollTop = clamp(element.scrollTop, lowest, row.offsetTop - row.offsetHeight);
  }
  return {element, light};
}

function stepRows(run, current, go) {
  const first = clamp(current - (STEPS_LISTED >> 1), 0, run.steps.length - STEPS_LISTED);
  const hasThreads = run.lanes.some(lane => lane.kind === "thread");
  return run.steps.slice(first, first + STEPS_LISTED).map((step, i) => {
    const number = first + i;
    const blamed = run.marks.some(mark => mark.step === number || mark.debt === number);
    return html("div", {class: number === current ? "current" : "", onclick: () => go(number)},
      html("span", {class: "faint"}, durationWord(step.time)),
      hasThreads && html("span", {class: "faint thread"}, `T${step.thread}`),
      html("span", {class: blamed ? "words blamed" : "words"}, run.texts[step.text]));
  });
}

function findingCard(finding, go) {
  const jump = (label, step) => step >= 0 && html("button", {onclick: () => go(step, finding.lane)}, label);
  return html("section", {class: "panel finding"}, html("div", {class: "body"},
    html("div", {class: "bar"},
      html("strong", {}, finding.kind),
      html("span", {class: "faint grow"}, `is the ${finding.blame}'s fault`),
      jump("Go to its cause", finding.debt), jump("Go to the finding", finding.step)),
    html("p", {}, finding.message.split("`").map((part, i) => i % 2 ? html("code", {}, part) : part))));
}

function runHeading(run) {
  const facts = [
    run.trace,
    `${countWord(run.steps.length)} steps`,
    run.steps_before && `${countWord(run.steps_before)} earlier ones are left out`,
    (run.steps_after || run.truncated) && "the end of this long run is left out",
    !run.findings.length && "no findings",
  ];
  return html("header", {}, html("h1", {}, targetName(run)),
    html("p", {class: "faint"}, facts.filter(Boolean).join(" · ")));
}

function keyHelp() {
  const keys = [[["←", "→"], "step"], [["Shift"], "with those, stay in the lane"],
                [["Home", "End"], "first, last"], [["F"], "finding"], [["C"], "its cause"],
                [["+", "−", "0"], "zoom, or Ctrl and the wheel; drag to move"]];
  return html("div", {class: "bar legend"}, keys.map(([names, meaning]) =>
    html("span", {}, names.flatMap(name => [html("kbd", {}, name), " "]), meaning)));
}

// Fills `main`, and returns what each key does.
function showTimeline(main, run, back) {
  const chart = new Chart(run, step => go(step));
  const scenario = scenarioView(run.scenario);
  const list = html("div", {class: "rows steps"});
  const position = html("span", {class: "faint grow position", "aria-live": "polite"});
  let mark = run.marks[0];

  function go(wanted, lane) {
    const step = clamp(wanted, 0, run.steps.length - 1);
    chart.select(step, lane);
    scenario.light(run.steps[step]?.line);
    list.replaceChildren(...stepRows(run, step, go));
    position.textContent = `step ${countWord(Math.min(step + 1, run.steps.length))} of ${countWord(run.steps.length)}`;
  }

  function move(by, inLane) {
    const lane = run.steps[chart.current]?.lane;
    let step = chart.current + by;
    while (inLane && run.steps[step] && run.steps[step].lane !== lane) step += by;
    if (run.steps[step]) go(step);
  }

  function nextFinding() {
    if (chart.current === mark?.step) mark = run.marks[(run.marks.indexOf(mark) + 1) % run.marks.length];
    if (mark) go(mark.step, mark.lane);
  }

  const keys = {
    arrowleft: event => move(-1, event.shiftKey),
    arrowright: event => move(1, event.shiftKey),
    home: () => go(0),
    end: () => go(Infinity),
    f: nextFinding,
    c: () => mark?.debt >= 0 && go(mark.debt),
    "+": () => chart.zoom(2),
    "=": () => chart.zoom(2),
    "-": () => chart.zoom(0.5),
    0: () => chart.zoom(0),
  };
  const button = (label, key, title) => html("button", {onclick: keys[key], title}, label);
  const aside = [run.scenario && panel("Scenario", scenario.element),
                 run.output && panel("Output", html("pre", {}, run.output))].filter(Boolean);
  document.title = `${run.findings[0]?.kind ?? "run"}: ${targetName(run)}`;
  fill(main, {}, [
    back && html("a", {href: "#"}, "← Back to the comparison"),
    runHeading(run),
    run.findings.map(finding => findingCard(finding, go)),
    html("div", {class: aside.length ? "with-aside" : ""},
      html("div", {class: "stack"},
        html("section", {class: "panel"},
          html("div", {class: "bar"},
            button("←", "arrowleft", "Previous step"), button("→", "arrowright", "Next step"), position,
            button("−", "-", "Zoom out"), button("+", "+", "Zoom in"), button("Fit", 0, "Show it all")),
          chart.canvas, chartLegend(run)),
        html("section", {class: "panel"}, list), keyHelp()),
      html("aside", {class: "stack"}, aside)),
  ]);
  go(mark ? (mark.debt >= 0 ? mark.debt : mark.step) : 0, mark?.lane);
  return keys;
}
