# An advertisement is put together from identifiers and text.
import asyncio

from bluetooth import UUID


async def main():
    payload = bytes(UUID(0x181A)) + "mpy"
    assert len(payload) == 5 and payload == b"\x1a\x18mpy"
    assert UUID("00112233-4455-6677-8899-aabbccddeeff") == UUID(bytes(range(255, -1, -17)))
    assert UUID(1) != UUID(2)
    await asyncio.sleep(1)


asyncio.run(main())
