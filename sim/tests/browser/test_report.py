"""The HTML report, in Chromium and in Firefox."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium
from firefox import Firefox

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

DIVERGING = {
    "runtimes": ["cpython-3.11", "cpython-3.12"],
    "coroutines": {
        "main": [{"create_task": "other"}, {"wait_for": "grab", "timeout": 1}],
        "grab": [{"log": "began"}],
        "other": [{"log": "other"}],
    },
}

BACKGROUND_RED = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"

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


# One behaviour, though wait_for has a task of its own only before 3.12.
PLAIN_TIMEOUT = {
    "runtimes": ["cpython-3.11", "cpython-3.12"],
    "coroutines": {
        "main": [
            {"create_task": "bystander"},
            {"try": [{"wait_for": "grab", "timeout": 2}],
             "except": [{"type": "TimeoutError", "do": []}]},
        ],
        "grab": [{"try": [{"sleep": 5}], "finally": [{"log": "closed"}]}],
        "bystander": [{"sleep": 1}],
    },
}  # fmt: skip

LEAK = """import asyncio

async def worker(lock):
    print("one")
    print("two")
    print("three")
    print("four")
    await lock.acquire()  # a remark that is long enough for the source to need scrolling sideways
    await asyncio.sleep(1)
    lock.release()

async def main():
    await asyncio.create_task(worker(asyncio.Lock()))

asyncio.run(main())
"""

CALM = """import asyncio

async def rest(times=0):
    await asyncio.sleep(1)
    if len([]):
        await asyncio.sleep(2)  # </script>
"""


class Report:
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.browser_class()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def cancelsim(self, *arguments):
        command = [os.environ["CANCELSIM"], *arguments]
        return subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL).returncode

    def show(self, *arguments, **view):
        self.assertEqual(self.cancelsim("report", "-o", "page.html", *arguments), 0)
        self.browser.open(self.folder / "page.html", **view)

    def show_apart(self, scenario, **view):
        """As two files, which have a panel each even if they behave alike."""
        files = [self.write({**scenario, "runtimes": [runtime]}, f"{runtime}.json")
                 for runtime in ("cpython-3.12", "micropython")]  # fmt: skip
        self.show(*files, **view)

    def write(self, scenario, name="s.json"):
        (self.folder / name).write_text(json.dumps(scenario, indent=1))
        return name

    def of_each(self, selector, member):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        nodes += ".filter(node => !node.closest('[hidden]'))"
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
        [page] = self.boxes("#runs")
        self.assertTrue(page["top"] < ring["top"] < ring["bottom"] < page["bottom"])

    def test_each_panel_has_every_shape(self):
        self.show_apart(STUBBORN, size=(1900, 900))
        self.assertEqual(self.texts("text.name"), ["main", "worker", "main", "worker", "grab"])
        self.assertEqual(self.texts("text.time"), ["0s", "2s", "2.5s", "3.5s"] * 2)
        for shape in ("running", "waiting", "cleanup", "deadline", "overrun", "arrow", "hazard"):
            self.assertEqual(len(self.boxes(f".run path.{shape}")), 2, shape)

    def test_no_label_covers_another(self):
        self.show_apart(STUBBORN, size=(1900, 900))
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
        self.assertIn("Fix: raise", self.details())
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

    def test_tab_keeps_the_chosen_event_and_reaches_the_source(self):
        (self.folder / "leak.py").write_text(LEAK)
        self.cancelsim("explore", "leak.py", "--runtime", "cpython-3.12", "--witness", "w.json")
        self.show("w.json")
        before = self.details()
        for _ in range(12):
            if self.browser.value("document.activeElement.className") != "source":
                self.browser.press("Tab")
        self.browser.press("ArrowRight", "ArrowRight")
        self.browser.value("new Promise(done => setTimeout(done, 500))")
        self.assertGreater(self.browser.value("document.activeElement.scrollLeft"), 0)
        self.assertEqual(self.details(), before)

    def test_the_first_difference_is_marked_and_told(self):
        self.show(self.write(DIVERGING))
        self.assertEqual(self.texts(".run h2"), ["cpython-3.11", "cpython-3.12"])
        told = self.of_each(".differences button", "textContent")
        self.assertRegex(told[0], "from cpython-3.12 here: .*log: other.* There: .*log: began")
        self.assertRegex(told[1], "from cpython-3.11 here: .*log: began.* There: .*log: other")
        self.assertEqual(len(self.boxes(".run path.difference")), 2)
        self.browser.press("Home", "d")
        self.assertIn("cpython-3.11, event", self.details())
        self.browser.press("d")
        self.assert_chosen("log: began")

    def test_runtimes_that_behave_alike_have_one_panel(self):
        self.show(self.write(PLAIN_TIMEOUT))
        self.assertEqual(self.texts(".run h2"), ["cpython-3.11 and 3.12"])
        self.assertEqual(self.texts("text.name"), ["main", "bystander", "grab"])
        self.assertEqual(self.boxes("path.difference"), [])
        self.browser.click(".variants button", "cpython-3.12")
        self.assertEqual(self.texts("text.name"), ["main", "bystander"])

    def test_search_finds_all_that_is_shown_from_the_start(self):
        self.show_apart(STUBBORN, size=(1400, 500))
        for query, wanted in [
            ("created", "cpython-3.12, event 1 "),
            ("grab finished", "micropython, event"),
            ("except CancelledError", "caught: CancelledError"),
            ("swallowed-cancel", "Fix: raise"),
        ]:
            self.browser.press("Escape", "/", *query, "Enter")
            self.assertRegex(self.of_each("#matches", "value")[0], "^1 of ", query)
            self.assertIn(wanted, self.details())
            self.assert_chosen(".")
        self.browser.press("Escape", "/", *'"sleep": 0.5', "Enter")
        self.assertRegex(self.of_each("#details .here", "textContent")[0], '"sleep": 0.5')
        self.browser.press("Escape", "/", *"nowhere", "Enter")
        self.assertEqual(self.of_each("#matches", "value"), ["none"])

    def test_related_tasks_are_found_in_each_run_by_what_they_do(self):
        self.show_apart(STUBBORN, size=(1900, 900))
        self.browser.press("/", *"main delivered", "Enter", "Escape", "r")
        self.assertEqual(self.texts("text.name"), ["main", "main", "grab"])

    def test_no_arrow_crosses_a_label_and_long_names_stay_apart(self):
        names = [f"connection-handler-for-{side}-of-the-main-link" for side in ("left", "right")]
        main = [{"create_task": "f", "name": name, "as": f"t{i}"} for i, name in enumerate(names)]
        main += [{"sleep": 0}, {"cancel": "$t1"}, {"cancel": "$t0"}, {"sleep": 1}]
        f = [{"log": "a label that is rather long"}, {"log": "and another one"}, {"sleep": 5}]
        scenario = {"runtimes": ["cpython-3.12"], "coroutines": {"main": main, "f": f}}
        self.show(self.write(scenario), size=(1900, 900))
        self.assertEqual(len(set(self.texts("text.name"))), 3)
        crossed = self.browser.value("""[...document.querySelectorAll("text.label")].filter(label => {
            const box = label.getBBox(), arrows = document.querySelector(".run path.arrow");
            return Array.from({length: arrows.getTotalLength()}, (_, at) => arrows.getPointAtLength(at))
                .some(({x, y}) => x > box.x && x < box.x + box.width && y > box.y + 2 && y < box.y + box.height - 2);
        }).map(label => label.textContent)""")  # noqa: E501
        self.assertEqual(crossed, [])

    def test_a_narrow_screen_shows_whole_findings_and_details_from_the_top(self):
        self.show(self.write(STUBBORN), size=(500, 800))
        clipped = self.of_each(".findings, .findings button", "scrollWidth > node.clientWidth")
        self.assertEqual(set(clipped), {False})
        self.assertGreater(self.browser.value("document.querySelector('aside').scrollTop = 99"), 0)
        self.browser.press("x")
        self.assertEqual(self.of_each("aside", "scrollTop"), [0])
        self.assert_chosen("cancel requested")

    def test_the_theme_has_a_switch(self):
        self.show(self.write(STUBBORN))
        self.assertGreater(self.browser.value(BACKGROUND_RED), 200)
        self.browser.click("#theme")
        self.assertLess(self.browser.value(BACKGROUND_RED), 50)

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
        (self.folder / "leak.py").write_text(LEAK)
        explore = ["explore", "--runtime", "cpython-3.12", "--witness", "w.json"]
        self.assertEqual(self.cancelsim(*explore, "leak.py"), 1)
        for arguments in (["w.json"], []):
            self.show(*arguments)
            self.assertRegex(self.details(), "^Counterexample: leaked-resource")
            self.assertRegex(self.of_each("#details .here", "textContent")[0], "lock.acquire")
            self.assertIn("cancel main", self.texts("text.label"))

    def test_a_counterexample_that_is_no_hazard_opens_on_it_too(self):
        main = [{"try": [{"sleep": 1}], "except": [{"type": "CancelledError", "do": [
            {"sleep": 1}, {"assert": False}]}]}]  # fmt: skip
        self.assertEqual(self.cancelsim("explore", self.write({"coroutines": {"main": main}})), 1)
        self.show()
        self.assertRegex(self.details(), "^Counterexample: assert")

    def test_a_scan_lists_findings_by_file_and_marks_the_awaits(self):
        (self.folder / "leak.py").write_text(LEAK.replace("(lock)", "(lock: asyncio.Lock)"))
        (self.folder / "<b>calm.py").write_text(CALM)
        (self.folder / "broken.py").write_text("async def (")
        self.assertEqual(self.cancelsim("scan"), 2)
        self.show()
        self.assertRegex(self.texts("h1")[0], "1 failure .* in 3 files; 4 of 5 awaits reached")
        self.assertEqual(self.texts("nav b"), ["leak.py", "broken.py", "<b>calm.py"])
        self.assertRegex(self.details(), "^Counterexample: leaked-resource")
        self.browser.press("x")
        self.assert_chosen("cancel requested")
        self.browser.click("nav button", "calm.py")
        self.assertRegex(self.of_each(".reached", "textContent")[0], "sleep.1.")
        self.assertRegex(self.of_each(".unreached", "textContent")[0], "sleep.2.*</script>")
        self.browser.click("nav button", "leak.py")
        self.browser.click(".file .source button", "leaked-resource")
        self.assertRegex(self.of_each("#details .here", "textContent")[0], "lock.acquire")


class InChromium(Report, unittest.TestCase):
    browser_class = Chromium

    def test_it_follows_the_system_into_the_dark(self):
        self.show(self.write(STUBBORN), scheme="dark")
        self.assertLess(self.browser.value(BACKGROUND_RED), 50)


class InFirefox(Report, unittest.TestCase):
    browser_class = Firefox
