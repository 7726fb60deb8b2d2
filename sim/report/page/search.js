// Finds words in the events, findings and source of every panel.

const placeText = place => (place?.line ? `${placeName(place)} ${place.source}` : "");

function* candidatesOf(panel) {
  const {run} = panel;
  for (const finding of run.findings) {
    const text = `${finding.name} ${finding.message.join(" ")} ${finding.mend ?? ""} ${placeText(finding.place)}`;
    yield {text, hit: {panel, finding}};
  }
  for (const event of run.events) {
    const text = `${event.time} ${event.task} ${event.coroutine} ${event.kind} ${event.phrase} ${event.label}`;
    yield {text, source: isSwitch(event) ? "" : placeText(event.place), hit: {panel, event}};
  }
  for (const [file, line, text] of run.excerpts)
    yield {text: "", source: text, hit: {panel, place: {file, line}}};
}

// What happened comes before what is only in the source, and each in the order of the page.
function searchPanels(panels, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holdsAll = text => words.every(word => text.toLowerCase().includes(word));
  const [inEvents, inSource] = [[], []];
  for (const panel of panels) {
    for (const {text, source, hit} of candidatesOf(panel)) {
      if (holdsAll(text)) inEvents.push(hit);
      else if (source && holdsAll(`${text} ${source}`)) inSource.push(hit);
    }
  }
  return [...inEvents, ...inSource];
}
