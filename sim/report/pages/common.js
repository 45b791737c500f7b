// Strings become text nodes, never markup, so what a scenario says cannot change the page.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(child => child || child === 0));
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function panel(title, ...children) {
  return html("section", {class: "panel"}, html("h2", {}, title), ...children);
}

function swatch(colour, label) {
  const style = `background: var(--${colour})`;
  return html("span", {}, html("i", {class: `swatch ${colour}`, style}), label);
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

function countWord(count) {
  return count.toLocaleString("en");
}

function durationWord(ns) {
  if (ns === 0) return "0";
  const units = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
  const [size, name] = units.find(unit => ns >= unit[0]);
  return `${Number((ns / size).toFixed(5))} ${name}`;
}

function targetName(target) {
  return [target.executor ?? target.program, ...target.options].join(" -o ");
}

function records(numbers, names) {
  const list = [];
  for (let at = 0; at < numbers.length; at += names.length) {
    const record = {};
    names.forEach((name, field) => { record[name] = numbers[at + field]; });
    list.push(record);
  }
  return list;
}

// Unpacks the flat arrays that timeline_json.c writes.
function readRun(timeline) {
  const lanes = timeline.lanes.map(lane => ({...lane, spans: []}));
  for (const span of records(timeline.spans, ["lane", "from", "to", "kind", "label"])) {
    lanes[span.lane].spans.push(span);
  }
  return {
    ...timeline,
    lanes,
    steps: records(timeline.steps, ["time", "lane", "thread", "line", "text"]),
    arrows: records(timeline.arrows, ["from", "lane", "to", "paid"]),
    marks: timeline.findings.filter(finding => "step" in finding),
  };
}
