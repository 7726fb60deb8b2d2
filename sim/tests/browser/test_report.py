"""The HTML report, in Chromium."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

STUBBORN = {
    "runtimes": ["cpython-3.12", "cpython-3.13", "micropython"],
    "coroutines": {
        "main": [
            {"create_task": "worker", "as": "t"},
            {
                "try": [{"wait_for": "grab", "timeout": 2}],
                "except": [{"type": "TimeoutError", "do": []}],
            },
            {"cancel": "$t"},
            {"await": "$t"},
        ],
        "grab": [{"try": [{"sleep": 5}], "finally": [{"sleep": 0.5}, {"log": "closed"}]}],
        "worker": [
            {"try": [{"sleep": 9}], "except": [{"type": "CancelledError", "do": []}]},
            {"sleep": 1},
        ],
    },
}

HOSTILE = "</script><img src=x onerror=hacked=1><!--<script>${hacked=1}\u2028\u202e\x1b[2J&amp;"

CROWD = {
    "runtimes": ["cpython-3.11"],
    "coroutines": {
        "main": [
            {"repeat": 200, "do": [{"create_task": "client"}]},
            {"sleep": 60},
            {"log": "the very end"},
        ],
        "client": [
            {"repeat": 4, "do": [
                {"try": [{"wait_for": "call", "timeout": 1}],
                 "except": [{"type": "TimeoutError", "do": []}]}
            ]}
        ],
        "call": [{"try": [{"sleep": 5}], "finally": [{"log": "closed"}]}],
    },
}  # fmt: skip


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tearDown(self):
        self.assertEqual(self.browser.noticed("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.noticed("Log.entryAdded"), [])
        requests = self.browser.noticed("Network.requestWillBeSent")
        urls = [each["request"]["url"] for each in requests]
        self.assertEqual(urls, [(self.folder / "page.html").as_uri()])

    def cancelsim(self, *arguments):
        command = [os.environ["CANCELSIM"], *arguments]
        return subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL).returncode

    def show(self, *arguments, **view):
        self.assertEqual(self.cancelsim("report", "-o", "page.html", *arguments), 0)
        self.browser.open(self.folder / "page.html", **view)

    def write(self, scenario, name="s.json"):
        (self.folder / name).write_text(json.dumps(scenario, indent=1))
        return name

    def of_each(self, selector, member):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.browser.value(f"{nodes}.map(node => node.{member})")

    def texts(self, selector):
        return self.of_each(selector, "firstChild.textContent")

    def boxes(self, selector):
        return self.of_each(selector, "getBoundingClientRect().toJSON()")

    def details(self):
        return self.browser.value("document.getElementById('details').innerText")

    def assert_chosen(self, phrase):
        self.assertRegex(self.texts("#details h2")[0], phrase)
        view, ring = self.boxes("svg:has(path.chosen), path.chosen")
        self.assertTrue(view["left"] < ring["left"] < ring["right"] < view["right"])
        self.assertTrue(view["top"] < ring["top"] < ring["bottom"] < view["bottom"])

    def test_runtimes_that_differ_have_panels_with_every_shape(self):
        self.show(self.write(STUBBORN), size=(1900, 900))
        self.assertEqual(self.texts(".run h2"), ["cpython-3.12 and 3.13", "micropython"])
        self.assertEqual(self.texts("text.name"), ["main", "worker", "main", "worker", "grab"])
        self.assertEqual(self.texts("text.time"), ["0s", "2s", "2.5s", "3.5s"] * 2)
        for shape in ("running", "waiting", "cleanup", "deadline", "overrun", "arrow", "hazard"):
            self.assertEqual(len(self.boxes(f".run path.{shape}")), 2, shape)

    def test_no_label_covers_another(self):
        self.show(self.write(STUBBORN), size=(1900, 900))
        boxes = self.boxes("text.label")
        self.assertGreater(len(boxes), 20)
        for index, one in enumerate(boxes):
            for other in boxes[:index]:
                apart = one["right"] <= other["left"] or other["right"] <= one["left"]
                self.assertTrue(apart or abs(one["y"] - other["y"]) >= one["height"])

    def test_a_click_shows_cause_and_source(self):
        self.show(self.write(STUBBORN))
        self.browser.click("text.label", "CancelledError")
        self.assert_chosen("cancel delivered")
        self.assertRegex(self.details(), r"(?s)timeout started.*timeout fired.*cancel requested")
        self.browser.click("#details button", "timeout started")
        self.assert_chosen("timeout started: 2 s")
        self.browser.click(".findings button", "swallowed-cancel")
        self.assert_chosen("caught: CancelledError")
        self.assertIn("Mend: raise the CancelledError again", self.details())
        self.assertIn('"type": "CancelledError"', self.details())

    def test_the_keyboard_reaches_everything(self):
        self.show(self.write(STUBBORN))
        steps = [
            (["Home"], "task created$"),
            (["ArrowRight"], "task created by main"),
            (["ArrowUp"], "timeout started"),
            (["e"], "timeout fired"),
            (["x", "x", "e"], "cancel delivered"),
            (["c"], r"cancel requested by main: cancel\(\)"),
            (["h"], "caught"),
            (["End"], "task finished: returned"),
            (["/", *"CLOSED", "Enter", "Escape"], "log: closed"),
            (["-", "-", "ArrowLeft", "+"], "finally entered"),
        ]
        for keys, phrase in steps:
            self.browser.press(*keys)
            self.assert_chosen(phrase)
        self.browser.press("ArrowRight", shift=True)
        self.assert_chosen("suspended")
        self.browser.press("Tab", "Tab", "Tab")
        self.assertIn("micropython, event 1 ", self.details())

    def test_light_and_dark(self):
        red = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
        self.show(self.write(STUBBORN), scheme="light")
        self.assertGreater(self.browser.value(red), 200)
        self.show("s.json", scheme="dark")
        self.assertLess(self.browser.value(red), 50)
        self.browser.click("#theme")
        self.assertGreater(self.browser.value(red), 200)

    def test_hostile_text_stays_text(self):
        scenario = {
            "coroutines": {
                "main": [{"create_task": "f", "name": "<b>x</b>"}, {"log": HOSTILE}, {"sleep": 1}],
                "f": [{"open": HOSTILE}],
            },
            "expect": [{"logs": [HOSTILE + "!"]}],
        }
        self.show(self.write(scenario, "<img src=x onerror=hacked=1>.json"))
        self.browser.press("h", "h", "/", *"log onerror", "Enter")
        self.assertIn("log: </script><img src=x onerror=hacked=1><!--<script>", self.details())
        self.assertNotRegex(self.browser.value("document.body.innerText"), "[\x1b\u202e]")
        self.assertIn("<b>x</b>", self.texts("text.name"))
        self.assertEqual(self.browser.value("[window.hacked, document.images.length]"), [None, 0])

    def test_ten_thousand_events_make_a_small_page(self):
        self.show(self.write(CROWD))
        count = "JSON.parse(document.getElementById('data').textContent)[0].run.events.length"
        self.assertGreater(self.browser.value(count), 10_000)
        self.browser.press("End", "ArrowLeft")
        for _ in range(6):
            self.assert_chosen("the very end")
            self.assertLess(self.browser.value("document.querySelectorAll('*').length"), 1000)
            self.browser.press("-")

    def test_related_tasks_are_picked_out_of_a_crowd(self):
        self.show(self.write(CROWD))
        self.browser.press("/", *"call#207 delivered", "Enter", "Escape", "r")
        self.assertEqual(self.texts("text.name"), ["client#7", "call#207"])
        self.assert_chosen("cancel delivered")
        self.browser.click("#related")
        self.assertIn("call#208", self.texts("text.name"))
        self.assert_chosen("cancel delivered")

    def test_a_part_of_a_stored_run(self):
        self.assertEqual(self.cancelsim("run", self.write(STUBBORN)), 0)
        self.show("--from", "6", "--limit", "5")
        notes = " ".join(self.texts(".note"))
        self.assertRegex(notes, "Only events 6 to 10 of .* without --trace all")
        self.browser.press("Home")
        self.assertIn("is not drawn", self.details())

    def test_a_counterexample_opens_on_its_failure(self):
        leaky = {"coroutines": {"main": [{"open": "port"}, {"sleep": 1}, {"close": "port"}]}}
        self.assertEqual(self.cancelsim("explore", self.write(leaky), "--witness", "w.json"), 1)
        for arguments in (["w.json"], []):
            self.show(*arguments)
            self.assertIn("leaked-resource", self.details())
            self.assertIn("cancel main", self.texts("text.label"))
