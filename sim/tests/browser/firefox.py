"""Drives a headless Firefox over Marionette, with real key presses and clicks."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from browser import Browser

PREFERENCES = {
    "marionette.port": 0,  # any that is free
    "network.dns.disabled": True,  # so that it reaches no other host
    "ui.systemUsesDarkTheme": 0,
}
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Escape": "\ue00c",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
TAKE_MESSAGES = """
    const messages = Services.console.getMessageArray().map(each => each.message);
    Services.console.reset();
    return messages;"""


class Firefox(Browser):
    def __init__(self) -> None:
        program = os.environ.get("FIREFOX") or shutil.which("firefox-esr")
        if not program:
            raise RuntimeError("firefox-esr is not on PATH, and FIREFOX is not set")
        self.profile = Path(tempfile.mkdtemp())
        lines = [f"user_pref({json.dumps(each)[1:-1]});\n" for each in PREFERENCES.items()]
        (self.profile / "user.js").write_text("".join(lines))
        flags = ["--headless", "--marionette", "--remote-allow-system-access", "--no-remote"]
        self.process = subprocess.Popen(
            [program, *flags, "--profile", self.profile],
            env={**os.environ, "HOME": str(self.profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        with socket.create_connection(("127.0.0.1", self.port())) as link:
            self.stream = link.makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession")
        self.page = ""

    def port(self) -> int:
        path = self.profile / "MarionetteActivePort"
        while not (path.exists() and path.read_text()):
            if self.process.poll() is not None:
                raise RuntimeError("Firefox ended")
            time.sleep(0.1)
        return int(path.read_text())

    def close(self) -> None:
        self.call("Marionette:Quit", flags=["eForceQuit"])
        self.stream.close()
        self.process.wait()
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox ended")
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **params: Any) -> Any:
        request = json.dumps([0, 1, command, params]).encode()
        self.stream.write(b"%d:%s" % (len(request), request))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error['message']}")
        return result

    def open(self, page: Path, size: tuple[int, int] = (1400, 800)) -> None:
        self.call("WebDriver:SetWindowRect", width=size[0], height=size[1])
        self.page = page.as_uri()
        self.call("WebDriver:Navigate", url=self.page)

    def awaited(self, promise: str) -> Any:
        return self.call("WebDriver:ExecuteScript", script=f"return {promise}")["value"]

    def act(self, kind: str, actions: list[dict[str, Any]]) -> None:
        self.call("WebDriver:PerformActions", actions=[dict(type=kind, id=kind, actions=actions)])

    def press(self, *keys: str, shift: bool = False) -> None:
        strokes = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        if shift:
            strokes = [("keyDown", "Shift"), *strokes, ("keyUp", "Shift")]
        self.act("key", [{"type": kind, "value": KEYS.get(key, key)} for kind, key in strokes])

    def click_at(self, x: float, y: float) -> None:
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.act("pointer", [{"type": "pointerMove", "x": int(x), "y": int(y)}, *presses])

    def picture(self) -> bytes:
        return base64.b64decode(self.call("WebDriver:TakeScreenshot", full=False)["value"])

    def complaints(self) -> list[str]:
        self.call("Marionette:SetContext", value="chrome")
        messages = self.call("WebDriver:ExecuteScript", script=TAKE_MESSAGES)["value"]
        self.call("Marionette:SetContext", value="content")
        return [message for message in messages if self.page in message]
