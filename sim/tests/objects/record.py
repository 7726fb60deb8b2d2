"""Records beside each script what the real interpreters print: record.py INTERPRETERS SCRIPT...

INTERPRETERS is the folder that `make conformance` installs them in. A runtime on which a script
fails, for want of a module or of syntax, is left out.
"""

import json
import subprocess
import sys
from pathlib import Path

for script in map(Path, sys.argv[2:]):
    runtimes_by_output = {}
    for folder in sorted(Path(sys.argv[1]).glob("*python*")):
        name = "micropython" if folder.name == "micropython" else "python"
        command = [folder / "bin" / name, "-B" if name == "python" else "-O0", script]
        finished = subprocess.run(command, capture_output=True, text=True)
        if finished.returncode == 0:
            runtimes_by_output.setdefault(finished.stdout, []).append(folder.name)
    recordings = [
        {"runtimes": runtimes, "prints": output.splitlines()}
        for output, runtimes in runtimes_by_output.items()
    ]
    script.with_suffix(".real").write_text(json.dumps(recordings, indent=1) + "\n")
