const SPAN_KINDS = ["parked", "ended", "owed", "active", "wasted", "running"];
const SPAN_HEIGHTS = [3, 3, 10, 18, 18, 18];
const AXIS = 28, ROW = 34, LABEL_ROW = 28, MARGIN = 18, STEP_WIDTH_MAX = 120, ARROWS_MAX = 1200;

// The lanes of one run on a canvas. Only what is in view is drawn, and at most once for a pixel.
class Chart {
  constructor(run, onPick) {
    this.run = run;
    this.current = 0;
    this.start = 0; // The step at the left edge.
    this.scale = 0; // Pixels for a step. 0 until there is a width to fit.
    this.top = 0;
    this.width = 0;
    const longest = run.lanes.reduce((most, lane) => Math.max(most, lane.name.length), 0);
    this.gutter = clamp(24 + 8 * longest, 110, 200);
    const rowsShown = Math.max(6, Math.floor(0.55 * innerHeight / ROW));
    this.lanesHeight = ROW * Math.min(run.lanes.length, rowsShown + 0.5);
    this.height = AXIS + this.lanesHeight + LABEL_ROW * run.marks.length;
    this.canvas = html("canvas", {role: "img", "aria-label": "Timeline of the run",
                                  style: `height: ${this.height + 2}px`});
    this.listen(onPick);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  listen(onPick) {
    const canvas = this.canvas;
    let drag = null;
    canvas.addEventListener("pointerdown", event => {
      drag = {x: event.clientX, y: event.clientY, start: this.start, top: this.top, moved: false};
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", event => {
      const step = this.run.steps[this.stepAt(event.offsetX)];
      canvas.title = step ? `${durationWord(step.time)}: ${this.run.texts[step.text]}` : "";
      if (!drag) return;
      drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 4;
      this.start = drag.start - (event.clientX - drag.x) / this.scale;
      this.top = drag.top - (event.clientY - drag.y);
      this.draw();
    });
    canvas.addEventListener("pointerup", event => {
      if (drag && !drag.moved) onPick(this.stepAt(event.offsetX));
      drag = null;
    });
    canvas.addEventListener("pointercancel", () => { drag = null; });
    canvas.addEventListener("wheel", event => {
      const before = [this.start, this.top].join();
      if (event.ctrlKey || event.metaKey) {
        this.zoom(Math.exp(-clamp(event.deltaY, -60, 60) / 150), event.offsetX);
      } else {
        this.start += (event.shiftKey ? event.deltaY || event.deltaX : event.deltaX) / this.scale;
        this.top += event.shiftKey ? 0 : event.deltaY;
        this.draw();
      }
      if (event.ctrlKey || before !== [this.start, this.top].join()) event.preventDefault();
    }, {passive: false});
  }

  get room() { return Math.max(this.width - this.gutter - 2 * MARGIN, 1); }
  get fittingScale() { return Math.min(this.room / Math.max(this.run.steps.length, 1), STEP_WIDTH_MAX); }
  x(step) { return this.gutter + MARGIN + (step - this.start) * this.scale; }
  y(lane) { return AXIS + ROW * (lane + 0.5) - this.top; }

  stepAt(x) {
    const step = Math.round(this.start + (x - this.gutter - MARGIN) / this.scale);
    return clamp(step, 0, this.run.steps.length - 1);
  }

  zoom(factor, x = clamp(this.x(this.current), this.gutter, this.width)) {
    const offset = x - this.gutter - MARGIN;
    const anchor = this.start + offset / this.scale;
    this.scale = clamp(this.scale * factor, this.fittingScale, STEP_WIDTH_MAX);
    this.start = anchor - offset / this.scale;
    this.draw();
  }

  // Makes the step the current one, and brings it and a lane into view.
  select(step, lane = this.run.steps[step]?.lane ?? 0) {
    this.current = step;
    const shown = this.room / this.scale;
    if (this.scale && (step < this.start || step > this.start + shown)) this.start = step - shown / 2;
    this.top = clamp(this.top, ROW * (lane + 1) - this.lanesHeight, ROW * lane);
    this.draw();
  }

  draw() {
    const wasFitted = this.scale <= this.fittingScale;
    this.width = this.canvas.clientWidth;
    if (!this.width) return;
    if (wasFitted || this.scale < this.fittingScale) this.scale = this.fittingScale;
    this.start = clamp(this.start, 0, this.run.steps.length - this.room / this.scale);
    this.top = clamp(this.top, 0, ROW * this.run.lanes.length - this.lanesHeight);
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.canvas.dataset.stepsInView = Math.round(this.room / this.scale);
    const style = getComputedStyle(this.canvas), colours = {};
    this.colour = name => colours[name] ??= style.getPropertyValue(`--${name}`);
    const pen = this.pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";

    const first = Math.floor(this.top / ROW);
    const lanes = this.run.lanes.slice(first, first + Math.ceil(this.height / ROW) + 1);
    lanes.forEach((_, i) => this.stripe(first + i, this.width));
    const ticks = this.ticks();
    for (const tick of ticks) this.box("rule", Math.round(tick.x), AXIS, 1, this.height);
    this.box("lit", this.x(this.current) - 5, AXIS, 10, this.height);
    lanes.forEach((lane, i) => this.drawSpans(lane, this.y(first + i)));
    this.drawArrows();
    for (const mark of this.run.marks) this.drawMark(mark);
    const step = this.run.steps[this.current];
    if (step) this.dot(this.x(this.current), this.y(step.lane), 4.5, "panel", "accent");
    lanes.forEach((lane, i) => this.drawName(lane, first + i));
    this.run.marks.forEach((mark, row) => this.drawMarkLabel(mark, row));
    this.drawFrame(ticks);
  }

  box(colour, x, y, width, height) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillRect(x, y, width, height);
  }

  text(colour, text, x, y, room) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillText(text, x, y, room);
  }

  dot(x, y, radius, inside, outside) {
    const pen = this.pen;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = this.colour(inside);
    pen.strokeStyle = this.colour(outside);
    pen.lineWidth = 2;
    pen.fill();
    pen.stroke();
  }

  stripe(lane, width) {
    this.box(lane % 2 ? "stripe" : "panel", 0, this.y(lane) - ROW / 2, width, ROW);
  }

  drawName(lane, number) {
    const blamed = this.run.marks.some(mark => mark.lane === number);
    const colour = blamed ? "worse" : lane.kind === "task" ? "text" : "faint";
    const outside = lane.kind === "outside";
    const name = lane.name.length > 24 ? `…${lane.name.slice(-23)}` : lane.name;
    this.stripe(number, this.gutter);
    this.text(outside ? "text" : colour, name, 14, this.y(number) - (outside ? 6 : 0), this.gutter - 20);
    if (outside) this.text("faint", "outside", 14, this.y(number) + 7);
  }

  // Where the clock has moved, as often as there is room for a label.
  ticks() {
    const ticks = [], steps = this.run.steps;
    let shown = -1;
    for (let x = this.gutter + MARGIN; steps.length && x < this.width - 50; x += 2) {
      const step = this.stepAt(x);
      if (steps[step].time === shown || this.x(step) < this.gutter) continue;
      shown = steps[step].time;
      ticks.push({x: this.x(step), label: durationWord(shown)});
      x = Math.max(x, this.x(step)) + 84;
    }
    return ticks;
  }

  drawFrame(ticks) {
    this.box("panel", 0, 0, this.width, AXIS);
    this.box("rule", 0, AXIS - 1, this.width, 1);
    this.box("rule", this.gutter, 0, 1, this.height);
    this.text("faint", "virtual time", 14, AXIS / 2);
    for (const tick of ticks) this.text("faint", tick.label, tick.x - 2, AXIS / 2);
    const shown = this.lanesHeight, all = ROW * this.run.lanes.length;
    if (all <= shown) return;
    const thumb = Math.max(shown * shown / all, 16);
    this.box("ended", this.width - 6, AXIS + (shown - thumb) * this.top / (all - shown), 4, thumb);
  }

  drawSpans({spans}, y) {
    let low = 0;
    for (let high = spans.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.x(spans[middle].to) < this.gutter) low = middle + 1;
      else high = middle;
    }
    // Where spans share a pixel, the later kind keeps it.
    const drawnTo = SPAN_KINDS.map(() => -1);
    for (let i = low; i < spans.length && this.x(spans[i].from) < this.width; i++) {
      const {from, to, kind, label} = spans[i];
      let left = Math.max(Math.round(this.x(from)), this.gutter);
      const right = Math.max(Math.min(Math.round(this.x(to)), this.width), left + 1);
      if (right <= drawnTo[kind]) continue;
      left = Math.max(left, drawnTo[kind]);
      for (let lesser = 0; lesser <= kind; lesser++) drawnTo[lesser] = Math.max(drawnTo[lesser], right);
      const name = SPAN_KINDS[kind], height = SPAN_HEIGHTS[kind], width = right - left;
      this.box(name, left, y - height / 2, width > 4 ? width - 1 : width, height);
      const text = this.run.texts[label];
      if (text && width > 30 && this.pen.measureText(text).width < width - 14) {
        this.text(name === "active" ? "text" : "on-span", text, left + 9, y + 1);
      }
    }
  }

  drawArrows() {
    const {arrows, marks} = this.run;
    const end = this.start + this.width / this.scale;
    let left = this.scale >= 4 ? ARROWS_MAX : 0;
    for (const arrow of arrows) {
      if (arrow.to < this.start - 1 || arrow.from > end) continue;
      if (marks.some(mark => mark.debt === arrow.from)) continue;
      const isCurrent = arrow.from === this.current || arrow.to === this.current;
      const y = this.y(arrow.lane);
      if (!isCurrent && (y < 0 || y > this.height || left-- <= 0)) continue;
      this.pen.globalAlpha = isCurrent ? 1 : 0.6;
      this.drawArrow(arrow, isCurrent ? "accent" : "arrow", isCurrent ? 2 : 1.2);
    }
    this.pen.globalAlpha = 1;
  }

  // It comes in over the lane's edge, so that it hides none of the wait.
  drawArrow({from, lane, to, paid}, colour, thickness) {
    const pen = this.pen, source = this.run.steps[from].lane;
    const side = source > lane ? 1 : -1, reach = 20000;
    const x0 = Math.max(this.x(from), -reach), x1 = Math.min(this.x(to), reach);
    const y0 = this.y(source), y1 = this.y(lane) + 9 * side;
    const bend = Math.max(y1 + 9 * side, AXIS + 1);
    pen.strokeStyle = pen.fillStyle = this.colour(colour);
    pen.lineWidth = thickness;
    pen.setLineDash(paid ? [] : [5, 4]);
    pen.beginPath();
    pen.moveTo(x0, y0);
    const radius = Math.min(10, (x1 - x0) / 2);
    pen.arcTo(x0, bend, x1, bend, radius);
    pen.arcTo(x1, bend, x1, y1, Math.min(radius, 4));
    pen.stroke();
    pen.setLineDash([]);
    pen.beginPath();
    pen.moveTo(x1, y1 - side);
    pen.lineTo(x1 - 4, y1 + 6 * side);
    pen.lineTo(x1 + 4, y1 + 6 * side);
    pen.fill();
    this.dot(x0, y0, 1.5, colour, colour);
  }

  drawMark({step, lane, debt}) {
    const arrow = this.run.arrows.find(other => other.from === debt);
    if (debt >= 0) this.drawArrow({from: debt, lane, to: step, paid: arrow?.paid}, "worse", 2);
    const x = this.x(step), y = this.y(lane);
    this.box("worse", x - 0.5, Math.max(y, 0), 1, this.height);
    this.dot(x, y, 7, "worse", "panel");
  }

  // Below the lanes, where it hides nothing.
  drawMarkLabel({kind, step, debt}, row) {
    const arrow = this.run.arrows.find(other => other.from === debt);
    const label = arrow ? `${kind}: the owed poll ${arrow.paid ? "came late" : "never came"}` : kind;
    const top = AXIS + this.lanesHeight + LABEL_ROW * row, x = this.x(step);
    const width = this.pen.measureText(label).width + 16;
    const left = clamp(x - width / 2, this.gutter + 8, this.width - width - 8);
    this.box("panel", 0, top, this.width, LABEL_ROW);
    if (x < this.gutter || x > this.width) return;
    this.box("worse", x - 0.5, top, 1, 4);
    this.box("worse", left, top + 4, width, 20);
    this.text("on-span", label, left + 8, top + 15);
  }
}

function chartLegend(run) {
  const names = {running: "running", wasted: "polled, though not owed", owed: "owed a poll",
                 parked: "parked", ended: "ended, not yet dropped", active: "in a call"};
  const used = new Set();
  for (const lane of run.lanes) for (const span of lane.spans) used.add(SPAN_KINDS[span.kind]);
  if (run.lanes.some(lane => lane.kind === "thread")) names.active = "at work outside a poll";
  if (run.program) names.active = "running";
  return html("div", {class: "bar legend"},
    Object.keys(names).filter(kind => used.has(kind)).map(kind => swatch(kind, names[kind])),
    run.arrows.length > 0 && html("span", {}, "↴ from a wake or spawn to the poll that paid it"));
}
