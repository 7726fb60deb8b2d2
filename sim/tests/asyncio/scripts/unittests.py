import asyncio
import contextlib
import sys
import unittest


class Whole(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        cls.label = "set-up"

    def setUp(self):
        print(self.label)
        self.addCleanup(print, "last clean-up")

    async def asyncSetUp(self):
        self.event = asyncio.Event()
        self.task = asyncio.create_task(self.linger())
        self.addAsyncCleanup(self.finish)

    async def linger(self):
        try:
            await self.event.wait()
        finally:
            print("cancelled at the end")

    async def finish(self):
        await asyncio.sleep(0)
        print("first clean-up")

    async def asyncTearDown(self):
        print("tear-down", self.task.done())

    async def test_assertions(self):
        checks = [
            (self.assertEqual, (1, 1), (1, 2)),
            (self.assertNotEqual, (1, 2), (1, 1)),
            (self.assertTrue, ([0],), ([],)),
            (self.assertFalse, (0,), (1,)),
            (self.assertIs, (None, None), (1, None)),
            (self.assertIsNotNone, (0,), (None,)),
            (self.assertIn, (1, [1]), (2, [1])),
            (self.assertNotIn, (2, [1]), (1, [1])),
            (self.assertLess, (1, 2), (2, 2)),
            (self.assertGreaterEqual, (2, 2), (1, 2)),
            (self.assertIsInstance, (1, int), (1, str)),
            (self.assertRaises, (KeyError, {}.pop, 1), (KeyError, len, "")),
            (self.assertRaisesRegex, (KeyError, "1", {}.pop, 1), (KeyError, "2", {}.pop, 1)),
        ]
        for check, good, bad in checks:
            check(*good)
            with self.assertRaises(AssertionError) as caught:
                check(*bad)
            print(caught.exception)
        for check, good, bad in [
            (self.assertAlmostEqual, (0.1 + 0.2, 0.3), (0.1, 0.2)),
            (self.assertListEqual, ([1], [1]), ((1,), [1])),
            (self.assertCountEqual, ([1, 2], [2, 1]), ([1, 1], [1])),
            (self.assertRegex, ("abc", "b"), ("abc", "d")),
        ]:
            check(*good)
            self.assertRaises(AssertionError, check, *bad)

    @unittest.skipIf(sys.version_info < (4,), "not yet")
    async def test_skipped(self):
        print("never")

    @unittest.expectedFailure
    async def test_wrong(self):
        with self.subTest(1), contextlib.suppress(KeyError):
            self.assertEqual(1, 2, "why")
        self.fail()


unittest.main(exit=False)
