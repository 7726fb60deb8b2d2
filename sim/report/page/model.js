// The runs, and where on the shared axis each of their events lies.

const EVENT_FIELDS = ["seq", "time", "kind", "reason", "phrase", "lane", "taskLane", "coroutine",
                      "causeSeq", "end", "site", "isObserved"];
const NOT_DRAWN = -1;

const ZOOMS = [
  {scale: 1, laneHeight: 64, hasLabels: true},
  {scale: 0.8, laneHeight: 28},
  {scale: 0.3, laneHeight: 16},
  {scale: 0.08, laneHeight: 7},
  {scale: 0.02, laneHeight: 3},
  {scale: 0.005, laneHeight: 1},
];
const EVENT_WIDTH = 20;
const SWITCH_WIDTH = 6;
const INSTANT_GAP = 18;
const LABEL_CHARACTERS = 30;

// What a span, or the start of a lane, already shows.
const UNLABELLED = new Set(["task_created", "finally_exited", "timeout_exited", "io_finished"]);

// A cancel's label makes way for its arrow.
const labelShift = event => (event.kind === "cancel_requested" ? 5 : -4);
const isSwitch = event => event.kind === "suspended" || event.kind === "resumed";

function toneOf({kind, reason}) {
  if (kind.startsWith("finally")) return "cleanup";
  if (kind.startsWith("timeout")) return "timeout";
  if (kind.startsWith("cancel") || reason.startsWith("cancel")) return "cancel";
  if (kind === "interrupted" || kind === "teardown") return "cancel";
  if (reason === "raised" || ["raised", "assertion_failed", "blocked"].includes(kind)) return "error";
  return kind === "log" || kind === "caught" ? "plain" : "quiet";
}

function shorten(text, length) {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? characters.slice(0, length - 1).join("") + "…" : text;
}

// Short names that still tell the tasks apart: the ends of a name are kept, and of names that
// have the same ends, the part where they first differ.
function shortNames(names) {
  const cut = (name, ...range) => [...name].slice(...range).join("");
  const byEnds = name => ([...name].length <= 22 ? name : `${cut(name, 0, 13)}…${cut(name, -8)}`);
  const short = new Map();
  for (const [text, alike] of Map.groupBy(new Set(names), byEnds)) {
    let at = 0;
    while (alike.length > 1 && alike.every(name => cut(name, at, at + 1) === cut(alike[0], at, at + 1))) at++;
    const from = Math.max(5, at - 4);
    const byMiddle = name => (alike.length === 1 ? text : `${cut(name, 0, 5)}…${cut(name, from, from + 11)}…${cut(name, -4)}`);
    for (const [middle, same] of Map.groupBy(alike, byMiddle))
      same.forEach((name, index) => short.set(name, same.length > 1 ? `${middle} (${index + 1})` : middle));
  }
  return short;
}

function labelOf(event, shortTask) {
  if (isSwitch(event) || UNLABELLED.has(event.kind) || /^chose: \d+$/.test(event.phrase)) return "";
  const detail = event.phrase.slice(event.phrase.indexOf(": ") + 2);
  const label = {
    log: event.phrase === "log" ? "log" : `“${detail}”`,
    task_finished: detail,
    cancel_requested: `cancel ${shortTask}`,
    cancel_delivered: "CancelledError",
    caught: `except ${detail}`,
    raised: `raise ${detail}`,
    finally_entered: "finally",
    timeout_started: `timeout ${detail}`,
    timeout_translated: "TimeoutError",
    io_started: detail,
  }[event.kind];
  return shorten(label ?? event.phrase, LABEL_CHARACTERS);
}

// Gives the new index of each item that is kept, by its old index.
function renumbering(items, isKept) {
  let count = 0;
  const indices = items.map(item => (isKept(item) ? count++ : NOT_DRAWN));
  return index => indices[index] ?? NOT_DRAWN;
}

function linkCauses(events) {
  const bySeq = new Map(events.map(event => [event.seq, event]));
  for (const event of events) {
    event.cause = event.causeSeq < event.seq ? bySeq.get(event.causeSeq) : undefined;
    event.cause?.effects.push(event);
  }
}

function readEvent(run, fields, names) {
  const event = {effects: [], findings: []};
  EVENT_FIELDS.forEach((name, at) => { event[name] = fields[at]; });
  event.task = run.lanes[event.taskLane];
  event.place = run.places[event.site];
  event.tone = toneOf(event);
  event.label = labelOf(event, names.get(event.task));
  return event;
}

// With `tasks`, a set of names, the run is cut down to their lanes.
function readRun({run, ...panel}, names, tasks) {
  const isShown = name => !tasks || tasks.has(name);
  const lanes = run.lanes.filter(isShown);
  const allEvents = run.events.map(fields => readEvent(run, fields, names));
  const events = allEvents.filter(event => isShown(event.task));
  const laneOf = renumbering(run.lanes, isShown);
  const indexOf = renumbering(allEvents, event => isShown(event.task));
  events.forEach((event, index) => {
    const taskLane = laneOf(event.taskLane);
    const lane = laneOf(event.lane) === NOT_DRAWN ? taskLane : laneOf(event.lane);
    Object.assign(event, {index, lane, taskLane, end: indexOf(event.end)});
  });
  linkCauses(events);
  const findings = run.findings.map(finding =>
    ({...finding, index: indexOf(finding.index), lane: lanes.indexOf(finding.task)}));
  for (const finding of findings) events[finding.index]?.findings.push(finding);
  const spans = run.spans
    .map(([kind, lane, from, to]) => ({kind, lane: laneOf(lane), from: indexOf(from), to: indexOf(to)}))
    .filter(span => span.lane !== NOT_DRAWN);
  const lines = new Map(run.excerpts.map(([file, line, text]) => [`${line}:${file}`, text]));
  return {...run, ...panel, names, lanes, allEvents, events, spans, findings, lines, isCut: run.lastSeq < run.totalSeq};
}

// A hazard is marked in the lane of its own task, which may not be where it came to light.
const markedLanes = event => event.findings.map(({lane}) => (lane === NOT_DRAWN ? event.lane : lane));

function chainOf(event) {
  const chain = [];
  for (let link = event; link; link = link.cause) chain.push(link);
  return chain.reverse();
}

// The tasks that an event's first cause touched, on the way to it or otherwise.
function tasksAround(run, event) {
  const chain = chainOf(event);
  // All tasks descend from the first, so a birth is followed back only.
  const reached = event.kind === "task_created" ? [] : [chain[0]];
  for (const link of reached) {
    for (const effect of link.effects) if (effect.kind !== "task_created") reached.push(effect);
  }
  const lanes = [...chain, ...reached].flatMap(link => [link.lane, link.taskLane, ...markedLanes(link)]);
  return new Set(lanes.map(lane => run.lanes[lane]));
}

const ruler = document.createElement("canvas").getContext("2d");
const measured = new Map();

function textWidth(text) {
  if (!measured.has(text)) {
    ruler.font = "12px system-ui, sans-serif";
    measured.set(text, ruler.measureText(text).width);
  }
  return measured.get(text);
}

function nanoseconds(time) {
  const [whole, fraction = ""] = time.slice(0, -1).split(".");
  return BigInt(whole + fraction.padEnd(9, "0"));
}

function instantsOf(runs) {
  const times = new Set();
  for (const run of runs) {
    for (const event of run.events) times.add(event.time);
    if (!run.isCut) times.add(run.end);
  }
  return [...times].map(time => ({time, order: nanoseconds(time)}))
                   .sort((one, other) => (one.order < other.order ? -1 : 1));
}

// A label goes above or below its lane, and its event moves right until one of the two is free.
function placeLabel(event, freeFrom) {
  const row = freeFrom[0] <= Math.max(event.x, freeFrom[1]) ? 0 : 1;
  event.x = Math.max(event.x, freeFrom[row]);
  event.labelRow = row;
  freeFrom[row] = event.x + labelShift(event) + textWidth(event.label) + 16;
}

// A cancel's arrow runs straight up or down from it, so it moves right of the labels in between.
function clearLabels(event, freeFrom) {
  const [top, bottom] = [Math.min(event.lane, event.taskLane), Math.max(event.lane, event.taskLane)];
  for (let lane = top; lane <= bottom; lane++) {
    const [above, below] = freeFrom[lane];
    event.x = Math.max(event.x, lane > top ? above - 8 : 0, lane < bottom ? below - 8 : 0);
  }
}

// Places a run's events of one instant, and returns where they end.
function placeInstant(cursor, instant, zoom) {
  let x = instant.left + 4 * zoom.scale;
  for (let event; (event = cursor.run.events[cursor.next])?.time === instant.time; cursor.next++) {
    const half = (isSwitch(event) ? SWITCH_WIDTH : EVENT_WIDTH) * zoom.scale / 2;
    event.x = x + half;
    if (zoom.hasLabels && event.kind === "cancel_requested") clearLabels(event, cursor.freeFrom);
    if (zoom.hasLabels && event.label) placeLabel(event, cursor.freeFrom[event.lane]);
    x = event.x + half;
  }
  return x + 4 * zoom.scale;
}

// The axis is in order but not to scale: an instant is as wide as its busiest run needs, so that
// what happens at one time lines up across the runs.
function layOut(runs, instants, zoom) {
  const cursors = runs.map(run => ({run, next: 0, freeFrom: run.lanes.map(() => [0, 0])}));
  let x = 12;
  for (const instant of instants) {
    instant.left = x;
    const least = zoom.hasLabels ? textWidth(instant.time) + 16 : 0;
    instant.right = Math.max(x + least, ...cursors.map(each => placeInstant(each, instant, zoom)));
    x = instant.right + INSTANT_GAP * zoom.scale;
  }
  for (const {run, freeFrom} of cursors) {
    run.endX = run.isCut ? (run.events.at(-1)?.x ?? 0) + EVENT_WIDTH
                         : instants.find(instant => instant.time === run.end).right;
    x = freeFrom.reduce((most, rows) => Math.max(most, ...rows), x);
  }
  return x + 16;
}
