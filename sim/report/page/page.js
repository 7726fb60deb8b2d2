// Builds a panel for each run, and answers the mouse and the keyboard.

const data = JSON.parse(byId("data").textContent);
let panels = [];
let instants = [];
let current;
let zoomLevel = 0;
let search;
let isRedrawDue = false;

const shownPanels = () => panels.filter(panel => !panel.node.hidden);
const viewportOf = panel => new Viewport(panel, ZOOMS[zoomLevel]);

function redraw() {
  for (const panel of shownPanels())
    draw(panel.svg, viewportOf(panel), instants, panel.differences, panel === current && panel.chosen);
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

function revealLane(panel, lane) {
  const view = viewportOf(panel);
  const [y, half] = [view.y(lane), view.zoom.laneHeight / 2];
  if (y < AXIS_HEIGHT + half || y > view.height - half) panel.scroller.scrollTop += y - view.height / 2;
}

// The panels scroll sideways together, so each of the others shows the lane that is busy there.
function reveal(panel, event) {
  const view = viewportOf(panel);
  const x = view.x(event);
  if (x < view.margin + 10 || x > view.width - 60)
    panel.scroller.scrollLeft += x - (view.margin + view.width) / 2;
  for (const other of shownPanels()) {
    const busy = other === panel ? event : other.run.events.find(each => each.x >= event.x) ?? other.run.events.at(-1);
    if (busy) revealLane(other, busy.lane);
  }
  scrollAllWith(panel.scroller);
  const list = byId("runs");
  const y = panel.scroller.getBoundingClientRect().top + viewportOf(panel).y(event.lane);
  const {top, bottom} = list.getBoundingClientRect();
  if (y < top + 30 || y > bottom - 30) {
    const toHeading = panel.node.getBoundingClientRect().top - top;
    list.scrollTop += Math.max(toHeading, y - bottom + 50);
  }
}

// Of the runs that behave alike, one is drawn at a time.
function makeCurrent(panel) {
  current = panel;
  panel.node.open = true;
  for (const other of panels)
    if (other.run.behaviour === panel.run.behaviour) other.node.hidden = other !== panel;
}

function choose(panel, event, finding) {
  if (!event) return;
  // The button that was pressed is about to go, and the keys should go on working.
  const hadFocus = document.activeElement.closest("#details, .scroller, .variants");
  makeCurrent(panel);
  panel.chosen = event;
  showDetails(describeEvent(panel.run, event, link => choose(panel, link), finding));
  reveal(panel, event);
  if (hadFocus) panel.scroller.focus({preventScroll: true});
}

// What has no event of its own came to light as the run ended.
function chooseFinding(panel, finding) {
  const event = panel.run.events[finding.index] ?? panel.run.events.at(-1);
  if (event) choose(panel, event, finding);
  else showDetails([findingBox(panel.run, finding)]);
}

const chooseDifference = (panel, {event}) => choose(panel, event ?? panel.run.events.at(-1));

// Repeats at one place are listed once.
function findingItems(panel) {
  const groups = Map.groupBy(panel.run.findings.toSorted((one, other) => other.fails - one.fails),
                             ({name, place}) => `${name} ${placeName(place)}`);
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
  svg.addEventListener("pointerdown", pointer => choose(panel, eventUnder(panel, pointer)));
  svg.addEventListener("pointermove", pointer =>
    svg.classList.toggle("pointing", Boolean(eventUnder(panel, pointer))));
  new ResizeObserver(() => current && scrollAllWith(current.scroller)).observe(scroller);
}

function variantsOf(panel) {
  const alike = panels.filter(other => other.run.behaviour === panel.run.behaviour);
  const buttons = alike.map(other => {
    const button = buttonOf(() => chooseFirstOf([other]), other.run.runtimes);
    button.ariaPressed = other === panel;
    return button;
  });
  return alike.length > 1 && element("p", "note variants", "These behave alike, and differ only inside asyncio. Drawn: ", ...buttons);
}

function makePanel(entry, run, margin) {
  const panel = {entry, run, margin, svg: svgElement("svg", {"aria-hidden": true})};
  panel.extent = element("div", "", panel.svg);
  panel.scroller = element("div", "scroller", panel.extent);
  panel.scroller.tabIndex = 0;
  panel.scroller.setAttribute("role", "application");
  panel.scroller.setAttribute("aria-label", `Timeline on ${run.runtimes}. Arrow keys move between events.`);
  panel.node = element("details", "run");
  panel.node.open = true;
  listenTo(panel);
  return panel;
}

// Gives each panel its run, cut down to the tasks that `tasksOf` names for it, if any.
function fillPanels(tasksOf) {
  const runs = panels.map(panel => readRun(panel.entry, panel.run.names, tasksOf(panel.run)));
  const hasScenarios = new Set(runs.map(run => run.scenario)).size > 1;
  const titleOf = run => (hasScenarios ? `${run.scenario} on ${run.alike}` : run.alike);
  instants = instantsOf(runs);
  search = undefined;
  byId("matches").value = "";
  panels.forEach((panel, index) => {
    const run = panel.run = runs[index];
    panel.chosen = run.events.find(event => event.seq === panel.chosen?.seq);
    panel.differences = differencesOf(run, runs, titleOf);
    panel.node.replaceChildren(...[
      element("summary", "", element("h2", "", titleOf(run)),
              run.isCounterexample && element("span", "badge fails", "counterexample"),
              element("span", "faint", `${run.outcome}, at ${run.end}`)),
      variantsOf(panel), ...notesOn(run),
      element("ul", "differences", ...panel.differences.map(difference =>
        buttonItem(() => chooseDifference(panel, difference), difference.sentence))),
      element("ul", "findings", ...findingItems(panel)), panel.scroller].filter(Boolean));
  });
  byId("difference-key").hidden = panels.every(panel => panel.differences.length === 0);
}

function setZoom(level) {
  const oldWidth = current.scroller.scrollWidth;
  zoomLevel = Math.max(0, Math.min(ZOOMS.length - 1, level));
  const zoom = ZOOMS[zoomLevel];
  const share = oldWidth && current.scroller.scrollLeft / oldWidth;
  const width = layOut(panels.map(panel => panel.run), instants, zoom);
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
  const {run, chosen} = current;
  byId("related").ariaPressed = !showsAll;
  fillPanels(other => (showsAll ? undefined : relatedTasks(run, chosen, other)));
  current.scroller.scrollTo(0, 0);
  setZoom(0);
  choose(current, current.chosen);
  current.scroller.focus({preventScroll: true});
}

function chooseNextDifference() {
  const all = shownPanels().flatMap(panel => panel.differences.map(difference => ({panel, difference})));
  const at = all.findLastIndex(({panel, difference}) =>
    panel === current && current.chosen === (difference.event ?? panel.run.events.at(-1)));
  const next = all[(at + 1) % all.length];
  if (next) chooseDifference(next.panel, next.difference);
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
  d: chooseNextDifference,
  "/": () => byId("search").select(),
};

function onKey(key) {
  if (key.ctrlKey || key.metaKey || key.altKey || key.target === byId("search") || !current) return;
  const isForScrolling = /^(Arrow|Home|End)/.test(key.key) && key.target.closest("aside, nav");
  if (isForScrolling) return;
  current = panels.find(panel => panel.scroller === key.target) ?? current;
  if (Object.hasOwn(MOVES, key.key)) choose(current, MOVES[key.key](key));
  else if (Object.hasOwn(ACTIONS, key.key)) ACTIONS[key.key]();
  else return;
  key.preventDefault();
}

function chooseHit({panel, finding, event, place}) {
  if (finding) chooseFinding(panel, finding);
  else if (event) choose(panel, event);
  else showDetails(sourceSection(panel.run, place));
}

function onSearchKey(key) {
  if (key.key === "Escape") current.scroller.focus({preventScroll: true});
  const query = key.target.value.trim();
  if (key.key !== "Enter" || !query) return;
  if (search?.query !== query) {
    const shown = searchPanels(shownPanels(), query);
    search = {query, hits: shown.length > 0 ? shown : searchPanels(panels, query), at: key.shiftKey ? 0 : -1};
  }
  const {hits} = search;
  search.at = (search.at + hits.length + (key.shiftKey ? -1 : 1)) % hits.length;
  byId("matches").value = hits.length > 0 ? `${search.at + 1} of ${hits.length}` : "none";
  if (hits.length > 0) chooseHit(hits[search.at]);
}

function switchTheme() {
  const {style} = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark"
                                   : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

// It opens on what the reader most likely came for. A scan says which finding that is.
function chooseFirstOf(some, wanted) {
  const findings = some.flatMap(panel => panel.run.findings.map(finding => ({panel, finding})));
  const worst = findings.find(({finding}) => finding.name === wanted?.name && finding.place.line === wanted.line) ??
                findings.find(({finding}) => finding.fails) ?? findings[0];
  const [panel] = some;
  const first = kind => panel.run.events.find(event => event.kind === kind);
  if (worst) chooseFinding(worst.panel, worst.finding);
  else choose(panel, panel.differences[0]?.event ?? first("timeout_translated") ?? first("cancel_delivered") ?? panel.run.events[0]);
}

function showRuns(entries, wanted) {
  const names = shortNames(entries.flatMap(({run}) => run.lanes));
  const widestName = [...names.values()].reduce((most, name) => Math.max(most, textWidth(name)), 30);
  panels = entries.map(entry => makePanel(entry, {...entry, names}, Math.ceil(widestName * 1.15) + 24));
  panels.forEach((panel, index) => { panel.node.hidden = panel.run.behaviour !== index; });
  [current] = panels;
  fillPanels(() => undefined);
  document.body.classList.remove("reading");
  document.body.classList.toggle("several", shownPanels().length > 1);
  byId("related").ariaPressed = false;
  byId("runs").replaceChildren(...panels.map(panel => panel.node));
  setZoom(0);
  chooseFirstOf(panels, wanted);
  redraw();
}

function showFile(view) {
  [panels, current] = [[], undefined];
  document.body.classList.add("reading");
  byId("runs").replaceChildren(view);
  view.querySelector(".source .badge, .unreached")?.scrollIntoView({block: "center"});
}

function showScan(scan) {
  const {list, openFirst} = fileList(scan, showFile, finding => showRuns(finding.panels, finding));
  document.body.classList.add("scan", "reading");
  byId("files").replaceChildren(list);
  byId("runs").replaceChildren();
  openFirst();
}

const title = data.files ? `Scan: ${scanSummary(data)}` : [...new Set(data.map(({run}) => run.scenario))].join(", ");
document.title = `${title} - cancelsim`;
document.querySelector("h1").textContent = title;
byId("zoom-in").addEventListener("click", ACTIONS["+"]);
byId("zoom-out").addEventListener("click", ACTIONS["-"]);
byId("related").addEventListener("click", switchRelated);
byId("theme").addEventListener("click", switchTheme);
byId("search").addEventListener("keydown", onSearchKey);
document.addEventListener("keydown", onKey);
if (data.files) showScan(data);
else showRuns(data);
