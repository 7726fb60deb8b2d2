"""Each test prints what it sees; test_runner.txt is what `pytest -s` showed of that."""

import asyncio
import functools
import os
from unittest import TestCase, mock

import pytest

from shop import pool

TARGET = "shop." + "pool"
calls = []


def setup_function(function):
    calls.append(function.__name__)


class Clock:
    async def tick(self, count):
        await asyncio.sleep(0)
        return count + 1


async def test_function_hook():
    print(calls[-1])


async def test_patterns():
    for pattern in (r"^no \w+ (left|here)$", r"[0-9]{2}", r"sl.ts?"):
        try:
            with pytest.raises(ValueError, match=pattern):
                raise ValueError("no slots left")
            print(pattern, "matches")
        except AssertionError:
            print(pattern, "differs")


async def test_environment(monkeypatch):
    monkeypatch.setenv("SHOP_SIZE", "3")
    with mock.patch.dict("os.environ", SHOP_NAME="corner"):
        print(os.environ["SHOP_SIZE"], os.environ["SHOP_NAME"])


async def test_computed_target():
    with mock.patch(f"{TARGET}.Pool", 5):
        print(pool.Pool)
    with mock.patch.multiple(TARGET, Pool=6):
        print(pool.Pool)


async def test_spy(mocker):
    clock = Clock()
    spy = mocker.spy(clock, "tick")
    print(await clock.tick(4), spy.spy_return, spy.call_count)
    print(isinstance(mock.Mock(spec=Clock), Clock))


async def test_generated(colour, stock):
    print(colour, stock)


def on_own_loop(test):
    @functools.wraps(test)
    def run():
        asyncio.run(test())

    return run


@on_own_loop
async def test_decorated():
    print(await Clock().tick(2))


def test_nested():
    def work():
        print(asyncio.run(Clock().tick(3)))

    work()


class TestHooks:
    def setup_method(self):
        self.clock = Clock()

    def teardown_method(self, method):
        print("after", method.__name__)

    async def test_method(self):
        print(await self.clock.tick(1))


class Case(TestCase):
    def test_automatic_fixture(self):
        print(asyncio.run(Clock().tick(7)))
