import asyncio
from unittest import mock
from unittest.mock import ANY, AsyncMock, MagicMock, Mock, call, patch


class Client:
    retries = 3

    def close(self):
        return "real"

    async def fetch(self, key):
        return key

    @staticmethod
    def parse(text):
        return text


def outcome(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except (AssertionError, AttributeError, KeyError, StopIteration) as error:
        return type(error).__name__


def plain():
    thing = Mock(return_value=1, size=2, **{"link.read.return_value": 3})
    print(thing(4, key=5), thing.size, thing.link.read(), thing.other is thing.other)
    print(thing.call_args, thing.call_args.kwargs, thing.call_args[0], thing.call_count)
    print(thing.mock_calls, thing.method_calls, thing.call_args_list == [call(ANY, key=5)])
    print(outcome(thing.assert_called_once_with, 4, key=5), outcome(thing.assert_called_with, 5))
    print(outcome(thing.assert_not_called), outcome(thing.link.assert_not_called))
    print(outcome(thing.assert_has_calls, [call.link.read()]), outcome(getattr, thing, "assert_x"))
    thing.reset_mock()
    print(thing.called, thing.link.read.call_count, thing())
    steps = Mock(side_effect=[1, KeyError, mock.DEFAULT], return_value=9)
    print([outcome(steps) for _ in range(4)], Mock(side_effect=abs)(-2))
    print(Mock(wraps=Client()).close(), outcome(getattr, Mock(spec=["a"]), "b"))
    print(mock.sentinel.one is mock.sentinel.one, mock.sentinel.one)
    del thing.other
    print(hasattr(thing, "other"))
    magic = MagicMock()
    magic.__iter__.return_value = [1, 2]
    magic.__getitem__.side_effect = lambda key: key * 2
    with magic as entered:
        print(entered is magic.__enter__.return_value, list(magic), len(magic), bool(magic), magic[4])
    magic.__exit__.assert_called_once_with(None, None, None)


@patch.object(Client, "retries", 1)
@patch.object(Client, "parse")
@patch.object(Client, "fetch", return_value="patched")
async def decorated(fetch, parse):
    print(await Client().fetch("key"), Client.retries, type(parse).__name__)
    fetch.assert_awaited_once_with("key")


async def main():
    plain()

    async def slow(key):
        await asyncio.sleep(0.01)
        return key + 1

    link = AsyncMock()
    link.read.side_effect = slow
    reading = link.read(1)
    print(link.read.called, link.read.await_count, await reading, link.read.await_args)
    link.write.side_effect = asyncio.CancelledError
    try:
        await link.write()
    except asyncio.CancelledError:
        print("cancelled")
    link.__aenter__.return_value = link
    link.__aiter__.return_value = "ab"
    async with link as same:
        print(same is link, [item async for item in link])
    print(link.__aexit__.await_count, asyncio.iscoroutinefunction(link.read))
    for client in (MagicMock(spec=Client), AsyncMock(Client), mock.create_autospec(Client)()):
        print(isinstance(client.fetch(1).close(), type(None)), type(client.close()).__name__)
        print(outcome(getattr, client, "missing"))
    await decorated()
    print(await Client().fetch("key"), Client.retries, Client().parse("text"))
    client = Client()
    with patch.object(client, "close", side_effect=["first"]) as close:
        print(client.close(), close.call_count)
    patcher = patch.object(Client, "close", autospec=True)
    close = patcher.start()
    client = Client()
    client.close()
    patcher.stop()
    print(close.call_args.args[0] is client, client.close())
    settings = {"a": 1}
    with patch.dict(settings, b=2):
        print(settings)
    print(settings)


asyncio.run(main())
