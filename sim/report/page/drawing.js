// Draws the part of one run that is in view. All shapes of one style share a path, so the page
// stays small however many events there are.

const AXIS_HEIGHT = 24;
const LABEL_ROOM = 260;
const LEAST_NAMED_LANE = 14;
// From back to front.
const LAYERS = ["band", "rule", "spawn", "waiting", "io", "cleanup", "running", "deadline",
                "overrun", "tick", "difference", "unanswered", "arrow", "arrowhead", "mark tone-quiet",
                "mark tone-plain", "mark tone-cleanup", "mark tone-timeout", "mark tone-error",
                "mark tone-cancel", "hazard", "chain", "chosen"];
const SPAN_HEIGHTS = {waiting: 4, io: 7, running: 12, cleanup: 17};

function svgElement(name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return node;
}

const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
const diamond = (x, y, r) => `M${x} ${y - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`;
const triangle = (x, y, r) => `M${x} ${y - r}l${r} ${1.75 * r}h${-2 * r}z`;
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

// Maps a run onto what its scroller shows now.
class Viewport {
  constructor({run, scroller, margin}, zoom) {
    Object.assign(this, {run, margin, zoom, width: scroller.clientWidth,
                         height: scroller.clientHeight, size: Math.min(1, zoom.laneHeight / 26)});
    this.isFar = this.size < 0.5; // so fine lines would only make a pattern
    this.left = margin - scroller.scrollLeft;
    this.top = AXIS_HEIGHT - scroller.scrollTop;
  }

  x(event) { return this.left + event.x; }
  y(lane) { return this.top + (lane + 0.53) * this.zoom.laneHeight; }

  shows(left, right, oneY, otherY = oneY) {
    const slack = this.zoom.laneHeight;
    return right >= this.margin - 20 && left <= this.width + 20 &&
           Math.max(oneY, otherY) >= -slack && Math.min(oneY, otherY) <= this.height + slack;
  }

  // Browsers are slow to dash a line that is far longer than the view.
  clamp(x) { return Math.max(-20, Math.min(this.width + 20, x)); }
  clampY(y) { return Math.max(-20, Math.min(this.height + 20, y)); }

  nearest(x, y) {
    let best;
    let least = 16;
    for (const event of this.run.events) {
      for (const lane of [event.lane, ...markedLanes(event)]) {
        const distance = Math.hypot(this.x(event) - x, this.y(lane) - y) + (isSwitch(event) ? 6 : 0);
        if (distance < least) [best, least] = [event, distance];
      }
    }
    return best;
  }
}

class Drawing {
  constructor(view) {
    this.view = view;
    this.paths = new Map(LAYERS.map(layer => [layer, []]));
    this.labels = [];
  }

  add(layer, path) { this.paths.get(layer).push(path); }

  bracket(kind, left, right, y, depth) {
    const rise = (10 + 2.5 * Math.min(depth, 2)) * this.view.size;
    this.add(kind, `M${left} ${y}v${-rise}H${right}v${rise}`);
  }

  spans() {
    const {view} = this;
    const {events, spans, endX} = view.run;
    const deadlineEnds = new Map();
    for (const {kind, lane, from, to} of spans) {
      const left = view.left + (from === NOT_DRAWN ? 0 : events[from].x);
      const right = view.left + (to === NOT_DRAWN ? endX : events[to].x);
      const y = view.y(lane);
      if (!view.shows(left, right, y)) continue;
      const [start, end] = [view.clamp(left), view.clamp(right)];
      const height = Math.max(1, SPAN_HEIGHTS[kind] * view.size);
      if (kind in SPAN_HEIGHTS) {
        const spread = kind === "running" && !view.run.traceAll ? 8 * view.zoom.scale : 0;
        this.add(kind, box(start - spread, y - height / 2, Math.max(1, end - start + 2 * spread), height));
      } else if (!view.isFar) {
        const around = (deadlineEnds.get(lane) ?? []).filter(other => other > left);
        deadlineEnds.set(lane, [...around.slice(-2), right]);
        this.bracket(kind, start, end, y, around.length);
      }
    }
  }

  // It leaves the sender's lane at once, and comes into the delivery from the left.
  arrow(request) {
    const {view} = this;
    const answer = view.run.events[request.end];
    const [x, y, toY] = [view.x(request), view.y(request.lane), view.y(request.taskLane)];
    const toX = answer ? view.x(answer) : x;
    if (!view.shows(x, toX, y, toY)) return;
    if (!answer) {
      this.add("unanswered", `M${x} ${view.clampY(y)}V${view.clampY(toY)}`);
      return;
    }
    const side = toY > y ? -1 : 1;
    const size = Math.max(view.size, 0.4);
    const [tipX, tipY] = [toX - 4 * size, toY + side * 4 * size];
    const railY = toY + side * 12 * size;
    const turnX = Math.max(x, tipX - 9 * size);
    const bend = Math.min(8, turnX - x);
    const rail = y === toY ? `Q${x} ${railY} ${x + bend} ${railY}`
                           : `V${railY + side * bend}Q${x} ${railY} ${x + bend} ${railY}`;
    this.add("arrow", `M${x} ${y}${rail}H${turnX}L${tipX} ${tipY}`);
    this.add("arrowhead", `M${tipX} ${tipY}l${-9 * size} ${side * 3 * size}l${6 * size} ${side * 6 * size}z`);
  }

  spawn(created) {
    const {view} = this;
    const [x, y, fromY] = [view.x(created), view.y(created.lane), view.y(created.cause.lane)];
    if (view.shows(x, x, y, fromY)) this.add("spawn", `M${x} ${view.clampY(fromY)}V${view.clampY(y)}`);
  }

  label(event, x, y) {
    const isAbove = event.labelRow === 0;
    this.add("tick", `M${x} ${y}v${isAbove ? -17 : 16}`);
    this.labels.push(svgElement("text", {class: `label tone-${event.tone}`, x: x + labelShift(event),
                                         y: y + (isAbove ? -19 : 27), "data-index": event.index},
                                event.label));
  }

  event(event) {
    const {view} = this;
    if (event.findings.length > 0) this.hazards(event);
    if (event.kind === "cancel_requested") this.arrow(event);
    if (event.kind === "task_created" && event.cause && view.size === 1) this.spawn(event);
    const [x, y] = [view.x(event), view.y(event.lane)];
    if (isSwitch(event) || !view.shows(x, x + LABEL_ROOM, y)) return;
    if (view.isFar && event.tone === "quiet") return;
    const size = Math.max(view.size, 0.35);
    const shape = event.kind === "task_finished" ? box(x - 2.5 * size, y - 8 * size, 5 * size, 16 * size)
                : event.tone === "timeout" ? diamond(x, y, 6 * size) : circle(x, y, 4.5 * size);
    this.add(`mark tone-${event.tone}`, shape);
    if (view.zoom.hasLabels && event.label) this.label(event, x, y);
  }

  hazards(event) {
    const {view} = this;
    for (const lane of markedLanes(event)) {
      const [x, y] = [view.x(event), view.y(lane)];
      if (view.shows(x, x, y)) this.add("hazard", triangle(x, y, 11 * Math.max(view.size, 0.6)));
    }
  }

  difference({event}) {
    const {view} = this;
    const x = event ? view.x(event) - 7 * view.zoom.scale : view.left + view.run.endX;
    if (view.shows(x, x, 0)) this.add("difference", `M${x} 0V${view.height}`);
  }

  choice(chosen) {
    const {view} = this;
    for (const link of chainOf(chosen)) {
      const [x, y] = [view.x(link), view.y(link.lane)];
      const radius = (link.findings.length > 0 ? 14 : 9) * Math.max(view.size, 0.6);
      if (view.shows(x, x, y)) this.add(link === chosen ? "chosen" : "chain", circle(x, y, radius));
    }
  }

  axis(instants) {
    const {view} = this;
    const nodes = [svgElement("path", {class: "margin", d: box(-1, -1, view.width + 2, AXIS_HEIGHT + 0.5)})];
    let freeFrom = 0;
    for (const {time, left, right} of instants) {
      if (!view.shows(view.left + left, view.left + right, 0)) continue;
      const [start, end] = [view.clamp(view.left + left), view.clamp(view.left + right)];
      this.add("band", box(start, 0, end - start, view.height));
      // The time stays in view for as long as its instant does.
      const x = Math.max(start, Math.min(view.margin, end - textWidth(time) - 12)) + 4;
      if (x < freeFrom) continue;
      nodes.push(svgElement("text", {class: "time", x, y: 16}, time));
      freeFrom = x + textWidth(time) + 10;
    }
    return nodes;
  }

  names() {
    const {view} = this;
    const {laneHeight} = view.zoom;
    const nodes = [svgElement("path", {class: "margin", d: box(-1, -1, view.margin + 0.5, view.height + 2)})];
    const stride = Math.ceil(LEAST_NAMED_LANE / laneHeight);
    for (let lane = 0; lane < view.run.lanes.length; lane += stride) {
      const y = view.y(lane);
      if (y < AXIS_HEIGHT || !view.shows(view.margin, view.margin, y)) continue;
      const name = view.run.lanes[lane];
      if (stride === 1 && lane > 0) this.add("rule", `M0 ${Math.round(view.top + lane * laneHeight) + 0.5}H${view.width}`);
      nodes.push(svgElement("text", {class: "name", x: 12, y: y + 4}, view.run.names.get(name)));
      nodes.at(-1).append(svgElement("title", {}, name));
    }
    return nodes;
  }
}

function draw(svg, view, instants, differences, chosen) {
  const drawing = new Drawing(view);
  const frame = [...drawing.axis(instants), ...drawing.names()];
  drawing.spans();
  for (const event of view.run.events) drawing.event(event);
  for (const difference of differences) drawing.difference(difference);
  if (chosen) drawing.choice(chosen);
  const paths = [...drawing.paths].filter(([, parts]) => parts.length > 0)
    .map(([layer, parts]) => svgElement("path", {class: layer, d: parts.join("")}));
  svg.setAttribute("width", view.width);
  svg.setAttribute("height", view.height);
  svg.classList.toggle("far", view.isFar);
  svg.replaceChildren(...paths, ...drawing.labels, ...frame);
}
