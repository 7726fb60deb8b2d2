import asyncio


class Busy(Exception):
    def __init__(self, who):
        super().__init__("busy: " + who)
        self.who = who


class Device:
    count = 0
    LIMIT = 2
    DOUBLE = LIMIT * 2

    class State:
        name = "idle"

    state = State()

    def __init__(self, name):
        self.__secret = name
        self._level = 0
        Device.count += 1

    @property
    def level(self):
        return self._level

    @level.setter
    def level(self, value):
        self._level = min(value, self.DOUBLE)

    @staticmethod
    def kind():
        return "device"

    @classmethod
    def make(cls, name):
        return cls(name)

    def __call__(self):
        return self.__secret

    name = __call__

    def __repr__(self):
        return "<%s %s>" % (type(self).__name__, self.__secret)

    async def __aenter__(self):
        print("open", self)
        return self

    async def __aexit__(self, kind, error, trace):
        print("close", kind and kind.__name__)
        await asyncio.sleep(0.02)
        return kind is Busy

    def never_called(self):
        import threading

        threading.Thread(target=print).start()


class Camera(Device):
    def __init__(self, name, rate=5):
        super().__init__(name)
        self.rate = rate

    async def __aenter__(self):
        await asyncio.sleep(0.02)
        return await super().__aenter__()

    def __aiter__(self):
        return self

    async def __anext__(self):
        if not self.rate:
            raise StopAsyncIteration
        self.rate -= 1
        await asyncio.sleep(0.02)
        return self.rate


class Span:
    def __enter__(self):
        print("span begins")
        return 1, 2

    def __exit__(self, *error):
        print("span ends", error[0] is asyncio.CancelledError)


async def film(camera):
    with Span() as (a, b):
        async with camera as c:
            async for frame in c:
                print("frame", frame, a + b)


async def main():
    camera = Camera.make("front")
    camera.level = 9
    print(
        camera,
        camera.level,
        camera(),
        camera.name(),
        Camera.kind(),
        Device.count,
        camera.state.name,
    )
    task = asyncio.create_task(film(camera))
    await asyncio.sleep(0.07)
    task.cancel()
    try:
        await task
    except asyncio.CancelledError:
        print("cancelled", isinstance(camera, Device), hasattr(camera, "rate"))
    async with Device("back"):
        raise Busy("back")
    try:
        raise Busy("again")
    except (ValueError, Busy) as error:
        print(error, error.who, error.args)
    else:
        print("never")
    finally:
        print("done")


asyncio.run(main())
