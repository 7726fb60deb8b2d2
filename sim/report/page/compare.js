// What one run has to do with another: where they first differ, and which events answer to which.

// The observed event that comes after so many others, or nothing if the run ends first.
const observedAfter = (run, count) => run.allEvents.filter(event => event.isObserved)[count];

function whatComes(run, count) {
  const event = observedAfter(run, count);
  if (event) return `at ${event.time}, ${event.task}: ${shorten(event.phrase, 80)}`;
  return run.isCut ? "what comes next is not drawn" : `the run ends at ${run.end}: ${run.outcome}`;
}

// Each behaviour is compared with the earlier one that is most like it, and both are marked.
function differencesOf(run, runs, titleOf) {
  const leaders = runs.filter((other, index) => other.behaviour === index && other.shared >= 0);
  return leaders.filter(leader => [leader.behaviour, leader.nearest].includes(run.behaviour)).map(leader => {
    const other = leader.behaviour === run.behaviour ? runs[leader.nearest] : leader;
    const event = observedAfter(run, leader.shared);
    return {
      event: event?.index === undefined ? undefined : event,
      isFilteredOut: Boolean(event) && event.index === undefined,
      sentence: `First differs from ${titleOf(other)} here: ${whatComes(run, leader.shared)}. ` +
                `There: ${whatComes(other, leader.shared)}.`,
    };
  }).filter(difference => !difference.isFilteredOut);
}

// Tasks have other names on other runtimes, or are not there at all. So an event's counterpart is
// the one that does the same at the same line, for the same time in its run.
function counterpart(run, event, otherRun) {
  const isLike = other => other.kind === event.kind && other.reason === event.reason &&
                          other.place?.line === event.place?.line;
  const turn = run.events.filter(isLike).indexOf(event);
  return otherRun.events.filter(isLike)[turn];
}

// The names of the tasks of `otherRun` that the event involves; nothing if it has no counterpart.
function relatedTasks(run, event, otherRun) {
  if (run === otherRun) return tasksAround(run, event);
  const links = chainOf(event).filter(link => link === event || link.kind !== "task_created");
  const counterparts = links.slice(-LISTED_LINKS).map(link => counterpart(run, link, otherRun)).filter(Boolean);
  if (counterparts.length === 0) return undefined;
  return new Set(counterparts.flatMap(link => [...tasksAround(otherRun, link)]));
}
