import asyncio
import functools

DEBUG = False
handlers = {}


class Singleton(type):
    made = {}

    def __call__(cls, *args, **kwargs):
        if cls not in cls.made:
            cls.made[cls] = super().__call__(*args, **kwargs)
        return cls.made[cls]

    @property
    def title(cls):
        return cls.__name__.upper()


class Registering(type):
    def __init__(cls, name, bases, members, **options):
        super().__init__(name, bases, members)
        print("made", name, [key for key in members if key.startswith("on_")], options)


class Bus(metaclass=Singleton):
    def __init__(self, size):
        print("bus of", size)


class Plugin(metaclass=Registering):
    def __init_subclass__(cls, topic=None, **options):
        super().__init_subclass__(**options)
        handlers[topic] = cls


class Echo(Plugin, topic="echo"):
    def on_message(self):
        pass

    async def handle(self, text):
        return text


class Quiet:
    def log(self):
        return "quiet"


class Setting:
    def __set_name__(self, owner, name):
        print(owner.__name__, "has", name)


class Service(Quiet):
    timeout = Setting()

    if DEBUG:

        def log(self):
            return "loud"

    def __delattr__(self, name):
        print("deleting", name)
        super().__delattr__(name)


@functools.total_ordering
class Version:
    def __init__(self, number):
        self.number = number

    def __eq__(self, other):
        return self.number == other.number

    def __le__(self, other):
        return self.number <= other.number


async def main():
    print(Bus(1) is Bus(2), Bus.title, type(Bus).__name__, isinstance(Bus, type), bool(Bus))
    print(await handlers["echo"]().handle("hello"))
    service = Service()
    service.port = 1
    del service.port
    print(service.log(), hasattr(service, "port"))
    for other in map(Version, (1, 2, 3)):
        print(Version(2) < other, Version(2) > other, Version(2) >= other)


asyncio.run(main())
