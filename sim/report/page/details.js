// What the side panel says of the chosen event. Users' text only ever becomes a text node.

const CONTEXT_LINES = 3;
const LISTED_LINKS = 40;

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function buttonOf(action, ...children) {
  const button = element("button", "", ...children);
  button.type = "button";
  button.addEventListener("click", action);
  return button;
}

const buttonItem = (action, ...children) => element("li", "", buttonOf(action, ...children));
const byId = id => document.getElementById(id);

// It takes the focus, so that the arrow keys can scroll it.
function sourceBox(label, lines) {
  const box = element("pre", "source");
  for (const line of lines) box.append(line);
  box.tabIndex = 0;
  box.setAttribute("role", "region");
  box.setAttribute("aria-label", label);
  return box;
}

const placeName = place => `${place.file}:${place.line}`;
const badgeOf = finding => element("span", finding.fails ? "badge fails" : "badge", finding.name);

function excerptOf(run, place) {
  const lines = [];
  for (let line = place.line - CONTEXT_LINES; line <= place.line + CONTEXT_LINES; line++) {
    const text = run.lines.get(`${line}:${place.file}`) ?? (line === place.line && place.source);
    if (typeof text === "string") lines.push({line, text});
  }
  const indent = Math.min(...lines.map(({text}) => text.search(/\S/)).filter(at => at >= 0));
  return sourceBox(`Source at ${placeName(place)}`, lines.map(({line, text}) =>
    element("div", line === place.line ? "here" : "", element("span", "faint", `${line}`),
            text.slice(indent))));
}

function sourceSection(run, place) {
  if (!place?.line) return [];
  return [element("h3", "", "Source"), element("p", "place", placeName(place)), excerptOf(run, place),
          place.assumed && element("p", "faint", "This step is assumed: its Python is not known exactly.")];
}

function findingBox(run, finding) {
  const verdict = !finding.fails ? "Warning" : run.isCounterexample ? "Counterexample" : "Failure";
  return element("div", finding.fails ? "finding fails" : "finding",
    element("b", "", `${verdict}: `), badgeOf(finding),
    element("p", "", finding.message.join("\n")),
    finding.place.line && element("p", "place", placeName(finding.place)),
    finding.place.line && excerptOf(run, finding.place),
    finding.teardown && element("p", "faint", "Only the end of asyncio.run brought this about."),
    finding.mend && element("p", "", element("b", "", "Fix: "), finding.mend));
}

function linkItem(link, chosen, choose) {
  const item = buttonItem(() => choose(link), element("span", "faint", `${link.time} `),
    element("b", "", `${link.task} `), element("span", `tone-${link.tone}`, shorten(link.phrase, 200)),
    link.place && element("span", "place", `${link.place.line}: ${link.place.source}`));
  if (link === chosen) item.firstChild.setAttribute("aria-current", "true");
  return item;
}

// Of a long list it shows both ends.
function linkSection(title, links, chosen, choose) {
  const leftOut = links.length - LISTED_LINKS;
  const shown = leftOut > 0 ? links.toSpliced(LISTED_LINKS / 2, leftOut) : links;
  const items = shown.map(link => linkItem(link, chosen, choose));
  if (leftOut > 0) items.splice(LISTED_LINKS / 2, 0, element("li", "faint", `… ${leftOut} more`));
  return [element("h3", "", title), element("ol", "links", ...items)];
}

// A finding that was asked for leads, with its own line of source, which need not be the event's.
function describeEvent(run, event, choose, finding) {
  const chain = chainOf(event);
  const where = event.coroutine && !event.task.startsWith(event.coroutine) ? ` in ${event.coroutine}` : "";
  const others = event.findings.filter(other => other !== finding);
  const isPlaceShown = finding?.place.line ||
                       others.some(({place}) => event.place && placeName(place) === placeName(event.place));
  return [
    finding && findingBox(run, finding),
    element("h2", `tone-${event.tone}`, shorten(event.phrase, 2000)),
    element("p", "", element("b", "", event.task), `${where} at ${event.time}`),
    element("p", "faint", `${run.runtimes}, event ${event.seq} (${event.kind})`),
    ...others.map(other => findingBox(run, other)),
    ...(chain.length > 1 ? linkSection("Causes, from the first", chain, event, choose) : []),
    chain[0].causeSeq && element("p", "faint", `An earlier cause, event ${chain[0].causeSeq}, is not drawn.`),
    ...(isPlaceShown ? [] : sourceSection(run, event.place)),
    ...(event.effects.length > 0 ? linkSection("Led to", event.effects, event, choose) : []),
  ];
}

function showDetails(nodes) {
  byId("details").replaceChildren(...nodes.filter(Boolean));
  byId("details").parentNode.scrollTop = 0;
}
