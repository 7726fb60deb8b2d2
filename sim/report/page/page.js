// Builds a panel for each run, and answers the mouse and the keyboard.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
let runs = data.map(each => readRun(each));
let instants = instantsOf(runs);
const scenarios = [...new Set(runs.map(run => run.scenario))];
const widestName = runs.flatMap(run => run.lanes)
  .reduce((most, name) => Math.max(most, textWidth(shortName(name))), 30);
const panels = runs.map(makePanel);
let zoomLevel = 0;
let current = panels[0];
let isRedrawDue = false;

const viewportOf = panel => new Viewport(panel, ZOOMS[zoomLevel]);

function redraw() {
  for (const panel of panels)
    draw(panel.svg, viewportOf(panel), instants, panel === current && panel.chosen);
}

function redrawSoon() {
  if (isRedrawDue) return;
  isRedrawDue = true;
  requestAnimationFrame(() => {
    isRedrawDue = false;
    redraw();
  });
}

function scrollAllWith(leader) {
  for (const {scroller} of panels) {
    if (scroller.scrollLeft !== leader.scrollLeft) scroller.scrollLeft = leader.scrollLeft;
  }
  redrawSoon();
}

function reveal(panel, event) {
  const view = viewportOf(panel);
  const [x, y] = [view.x(event), view.y(event.lane)];
  const half = view.zoom.laneHeight / 2;
  if (x < view.margin + 10 || x > view.width - 60)
    panel.scroller.scrollLeft += x - (view.margin + view.width) / 2;
  if (y < AXIS_HEIGHT + half || y > view.height - half)
    panel.scroller.scrollTop += y - view.height / 2;
  scrollAllWith(panel.scroller);
}

function choose(panel, event) {
  if (!event) return;
  // The button that was pressed is about to go, and the keys should go on working.
  const hadFocus = byId("details").contains(document.activeElement);
  current = panel;
  panel.chosen = event;
  panel.node.open = true;
  byId("details").replaceChildren(...describeEvent(panel.run, event, link => choose(panel, link)));
  reveal(panel, event);
  if (hadFocus) panel.scroller.focus();
}

function chooseFinding(panel, finding) {
  if (finding.index !== NOT_DRAWN) choose(panel, panel.run.events[finding.index]);
  else byId("details").replaceChildren(...describeFinding(panel.run, finding));
}

// Repeats at one place are listed once.
function findingItems(panel) {
  const groups = Map.groupBy(panel.run.findings, ({name, place}) => `${name} ${placeName(place)}`);
  return [...groups.values()].map(([first, ...repeats]) =>
    buttonItem(() => chooseFinding(panel, first), badgeOf(first),
               repeats.length > 0 && element("b", "", `${repeats.length + 1} times: `), first.message[0]));
}

function notesOn(run) {
  const isPart = run.isCut || run.firstSeq > 1;
  return [
    isPart && `Only events ${run.firstSeq} to ${run.lastSeq} of ${run.totalSeq} are drawn; --from and --limit choose others.`,
    !run.traceAll && "Stored without --trace all, so a task is drawn as running only at its own events.",
    run.hasMoreHazards && "There are more hazards than are listed here.",
  ].filter(Boolean).map(note => element("p", "note", note));
}

function eventUnder(panel, pointer) {
  const corner = panel.svg.getBoundingClientRect();
  const [x, y] = [pointer.clientX - corner.left, pointer.clientY - corner.top];
  if (x < panel.margin || y < AXIS_HEIGHT) return undefined;
  return panel.run.events[pointer.target.dataset.index] ?? viewportOf(panel).nearest(x, y);
}

function listenTo(panel) {
  const {svg, scroller} = panel;
  scroller.addEventListener("scroll", () => scrollAllWith(scroller));
  scroller.addEventListener("focus", () => {
    if (scroller.matches(":focus-visible")) choose(panel, panel.chosen ?? panel.run.events[0]);
  });
  svg.addEventListener("pointerdown", pointer => choose(panel, eventUnder(panel, pointer)));
  svg.addEventListener("pointermove", pointer =>
    svg.classList.toggle("pointing", Boolean(eventUnder(panel, pointer))));
  new ResizeObserver(() => scrollAllWith(current.scroller)).observe(scroller);
}

function makePanel(run) {
  const panel = {run, margin: Math.ceil(widestName * 1.15) + 24, svg: svgElement("svg", {"aria-hidden": true})};
  panel.extent = element("div", "", panel.svg);
  panel.scroller = element("div", "scroller", panel.extent);
  panel.scroller.tabIndex = 0;
  panel.scroller.setAttribute("role", "application");
  panel.scroller.setAttribute("aria-label", `Timeline on ${run.runtimes}. Arrow keys move between events.`);
  const title = scenarios.length > 1 ? `${run.scenario} on ${run.runtimes}` : run.runtimes;
  panel.findings = element("ul", "findings", ...findingItems(panel));
  panel.node = element("details", "run",
    element("summary", "", element("h2", "", title), element("span", "faint", `${run.outcome}, at ${run.end}`)),
    ...notesOn(run), panel.findings, panel.scroller);
  panel.node.open = true;
  listenTo(panel);
  return panel;
}

function setZoom(level) {
  const oldWidth = current.scroller.scrollWidth;
  zoomLevel = Math.max(0, Math.min(ZOOMS.length - 1, level));
  const zoom = ZOOMS[zoomLevel];
  const share = oldWidth && current.scroller.scrollLeft / oldWidth;
  const width = layOut(runs, instants, zoom);
  for (const {run, extent, margin, svg} of panels) {
    svg.setAttribute("width", 0);
    svg.setAttribute("height", 0);
    extent.style.width = `max(100%, ${margin + width}px)`;
    extent.style.height = `${AXIS_HEIGHT + run.lanes.length * zoom.laneHeight + 4}px`;
  }
  byId("zoom-in").ariaDisabled = zoomLevel === 0;
  byId("zoom-out").ariaDisabled = zoomLevel === ZOOMS.length - 1;
  current.scroller.scrollLeft = share * current.scroller.scrollWidth;
  if (current.chosen) reveal(current, current.chosen);
  redraw();
}

function switchRelated() {
  const showsAll = byId("related").ariaPressed === "true";
  if (!showsAll && !current.chosen) return;
  const tasks = showsAll ? undefined : tasksAround(current.run, current.chosen);
  byId("related").ariaPressed = !showsAll;
  runs = data.map(each => readRun(each, tasks));
  instants = instantsOf(runs);
  panels.forEach((panel, index) => {
    panel.run = runs[index];
    panel.chosen = panel.run.events.find(event => event.seq === panel.chosen?.seq);
    panel.findings.replaceChildren(...findingItems(panel));
  });
  current.scroller.scrollTo(0, 0);
  setZoom(0);
  choose(current, current.chosen);
}

// The next event in one direction that passes the test. With `wraps` it goes round the end.
function seek(step, test, wraps = false) {
  const {events} = current.run;
  const from = current.chosen?.index ?? (step > 0 ? -1 : events.length);
  for (let count = 1; count <= events.length; count++) {
    const at = from + step * count;
    const event = events[wraps ? (at + events.length) % events.length : at];
    if (!event || test(event)) return event;
  }
  return undefined;
}

function seekLane(step) {
  const from = current.chosen ?? {lane: -step, x: 0};
  const distance = event => step * (event.lane - from.lane) * 1e9 + Math.abs(event.x - from.x);
  return current.run.events
    .filter(event => !isSwitch(event) && step * (event.lane - from.lane) > 0)
    .reduce((best, event) => (best && distance(best) <= distance(event) ? best : event), undefined);
}

const isRequest = event => event.kind === "cancel_requested";
const hasFindings = event => event.findings.length > 0;

const MOVES = {
  ArrowRight: key => seek(1, event => key.shiftKey || !isSwitch(event)),
  ArrowLeft: key => seek(-1, event => key.shiftKey || !isSwitch(event)),
  ArrowDown: () => seekLane(1),
  ArrowUp: () => seekLane(-1),
  Home: () => current.run.events[0],
  End: () => current.run.events.at(-1),
  c: () => current.chosen?.cause,
  e: () => current.chosen?.effects[0],
  x: () => seek(1, isRequest, true),
  X: () => seek(-1, isRequest, true),
  h: () => seek(1, hasFindings, true),
  H: () => seek(-1, hasFindings, true),
};

const ACTIONS = {
  "+": () => setZoom(zoomLevel - 1),
  "=": () => setZoom(zoomLevel - 1),
  "-": () => setZoom(zoomLevel + 1),
  r: switchRelated,
  "/": () => byId("search").select(),
};

function onKey(key) {
  if (key.ctrlKey || key.metaKey || key.altKey || key.target === byId("search")) return;
  if (Object.hasOwn(MOVES, key.key)) choose(current, MOVES[key.key](key));
  else if (Object.hasOwn(ACTIONS, key.key)) ACTIONS[key.key]();
  else return;
  key.preventDefault();
}

function onSearchKey(key) {
  if (key.key === "Escape") current.scroller.focus();
  const words = key.target.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (key.key !== "Enter" || words.length === 0) return;
  const matches = event => {
    const text = `${event.time} ${event.task} ${event.coroutine} ${event.kind} ${event.phrase}`.toLowerCase();
    return words.every(word => text.includes(word));
  };
  const found = current.run.events.filter(matches);
  choose(current, seek(key.shiftKey ? -1 : 1, matches, true));
  byId("matches").value = found.length > 0 ? `${found.indexOf(current.chosen) + 1} of ${found.length}` : "none";
}

function switchTheme() {
  const {style} = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark"
                                   : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

// It opens on what the reader most likely came for.
function chooseFirst() {
  const troubled = panels.find(({run}) => run.findings.some(finding => finding.fails)) ??
                   panels.find(({run}) => run.findings.length > 0);
  const {events} = current.run;
  const first = kind => events.find(event => event.kind === kind);
  if (troubled) chooseFinding(troubled, troubled.run.findings[0]);
  else choose(current, first("timeout_translated") ?? first("cancel_delivered") ?? events[0]);
}

document.title = `${scenarios.join(", ")} - cancelsim`;
document.querySelector("h1").textContent = scenarios.join(", ");
byId("runs").style.setProperty("--run-height", panels.length > 1 ? "max(340px, 50vh - 100px)" : "calc(100vh - 170px)");
byId("runs").replaceChildren(...panels.map(panel => panel.node));
byId("zoom-in").addEventListener("click", ACTIONS["+"]);
byId("zoom-out").addEventListener("click", ACTIONS["-"]);
byId("related").addEventListener("click", switchRelated);
byId("theme").addEventListener("click", switchTheme);
byId("search").addEventListener("keydown", onSearchKey);
document.addEventListener("keydown", onKey);
setZoom(0);
chooseFirst();
redraw();
