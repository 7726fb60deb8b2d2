// A scan: its findings by file, and each file's source with the awaits that were reached or not.

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const reachedCount = awaits => awaits.filter(([, isReached]) => isReached).length;
const reachText = awaits => `${reachedCount(awaits)} of ${counted(awaits.length, "await")} reached`;

function scanSummary({files}) {
  const findings = files.flatMap(file => file.findings);
  const failures = findings.filter(finding => finding.fails).length;
  return `${counted(failures, "failure")} and ${counted(findings.length - failures, "warning")} in ` +
         `${counted(files.length, "file")}; ${reachText(files.flatMap(file => file.awaits))}`;
}

// A line with several awaits counts as reached only if all of them were.
function sourceLines(file, openFinding) {
  const awaits = Map.groupBy(file.awaits, ([line]) => line);
  const findings = Map.groupBy(file.findings, finding => finding.line);
  return file.lines.map((text, index) => {
    const here = awaits.get(index + 1);
    const state = !here ? "" : reachedCount(here) === here.length ? "reached" : "unreached";
    const sign = element("span", "sign", {reached: "✓", unreached: "✗"}[state]);
    const buttons = (findings.get(index + 1) ?? []).map(finding => buttonOf(() => openFinding(finding), badgeOf(finding)));
    return element("div", state, element("span", "faint", `${index + 1}`), sign, text, ...buttons);
  });
}

// The source of a file that has no finding is read when the page is written, not when it is scanned.
function sourceTrouble({error, lines, awaits}) {
  if (error) return error;
  if (lines.length === 0) return "Its source was not there when this page was written.";
  const fits = awaits.every(([line]) => /await|async/.test(lines[line - 1] ?? ""));
  return !fits && "It has changed since the scan, so the marks may be on the wrong lines.";
}

function sourceView(file, openFinding) {
  const box = sourceBox(`Source of ${file.path}`, sourceLines(file, openFinding));
  let turn = 0;
  const showNext = () => {
    const unreached = box.querySelectorAll(".unreached");
    unreached[turn++ % unreached.length].scrollIntoView({block: "center"});
  };
  return element("section", "run file",
    element("p", "heading", element("h2", "", file.path),
            element("span", "faint", `${reachText(file.awaits)}: ✓ reached, ✗ not reached `),
            box.querySelector(".unreached") && buttonOf(showNext, "Next not reached")),
    sourceTrouble(file) && element("p", "note", sourceTrouble(file)), box);
}

// Files with findings come first, the worst first. Each of the callbacks shows what was chosen.
function fileList(scan, showFile, showFinding) {
  const list = element("ul", "");
  const buttons = new Map();
  const open = (thing, show) => {
    for (const [other, button] of buttons) button.ariaCurrent = other === thing ? "true" : null;
    show(thing);
  };
  const openFinding = finding => open(finding, showFinding);
  const openFile = file => open(file, () => showFile(sourceView(file, openFinding)));
  const rankOf = file => file.findings[0]?.rank ?? Number.MAX_SAFE_INTEGER - Boolean(file.error);
  const files = scan.files.filter(file => file.error || file.awaits.length > 0 || file.findings.length > 0)
                          .toSorted((one, other) => rankOf(one) - rankOf(other));
  for (const file of files) {
    buttons.set(file, buttonOf(() => openFile(file), element("b", "", file.path),
                               element("span", "place", file.error ? "could not be read" : reachText(file.awaits))));
    for (const finding of file.findings) {
      buttons.set(finding, buttonOf(() => openFinding(finding), badgeOf(finding),
                                    element("span", "place", `line ${finding.line}, ${finding.function}`)));
    }
    list.append(element("li", "", buttons.get(file),
                        element("ul", "", ...file.findings.map(finding => element("li", "", buttons.get(finding))))));
  }
  const first = files[0]?.findings[0] ?? files[0];
  return {list, openFirst: () => buttons.get(first)?.click()};
}
