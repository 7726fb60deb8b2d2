import asyncio, unittest
from unittest import mock
import pytest
import shop.pool

pytestmark = pytest.mark.asyncio

@pytest.mark.parametrize("text, wanted", [("a", "A"), pytest.param("b", "B"), pytest.param("c", "X", marks=pytest.mark.xfail)])
async def test_safe(pool, text, wanted):
    assert await pool.safe(text) == wanted

async def test_raises(pool, size):
    with pytest.raises(ValueError, match="empty") as info:
        await pool.safe("")
    print(size, info.value)

async def test_cancel(pool):
    task = asyncio.create_task(pool.safe("x"))
    await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task

class TestPatches:
    @pytest.fixture
    def text(self):
        return "t"

    @mock.patch("shop.pool.connect", new_callable=mock.AsyncMock)
    async def test_patched(self, connect, pool, text, monkeypatch):
        connect.return_value = "fake:"
        monkeypatch.setattr(shop.pool, "LIMIT", 5)
        with mock.patch("asyncio.sleep", mock.AsyncMock()) as sleep:
            assert await pool.query(text) == "fake:t"
        sleep.assert_awaited_once_with(1)
        print(shop.pool.LIMIT)

    @pytest.mark.skip(reason="no")
    async def test_skipped(self):
        assert False

class Case(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.pool = shop.pool.Pool()

    async def test_query(self):
        self.assertEqual(await self.pool.query("x"), "real:x")

def test_sync(size):
    assert asyncio.run(shop.pool.Pool().safe("z")) == "Z"

def test_plain():
    assert 1 == 2
