import asyncio
import contextlib
import copy
import operator


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__)


def announce(text):
    print(text)


def never_called(default=announce("a default")):
    pass


class NeverMade:
    member = announce("a member")


def configure(name, /, **options):
    return name, options


class Volts:
    __slots__ = ("__level",)

    def __init__(self):
        self.__level = 5

    def __pos__(self):
        return self.__level

    def __hash__(self):
        return 1

    @property
    def by_template(self):
        return self

    @property
    def by_path(self):
        return self

    def __repr__(self):
        return "5 V"

    def on_start(self):
        pass


class Comparable(Volts):
    def __eq__(self, other):
        return True


class Timed(contextlib.AsyncContextDecorator):
    async def __aenter__(self):
        print("begin")

    async def __aexit__(self, *details):
        print("end")


@Timed()
async def main():
    print(configure("a", name="b"))
    attempt(lambda: configure(name="b"))
    print(+Volts(), +copy.copy(Volts()), +True)
    attempt(lambda: +"text")
    attempt(lambda: {Comparable()})
    event = "start"
    print("{0.by_template}".format(Volts()), hasattr(Volts(), f"on_{event}"))
    print(operator.attrgetter("by_path.by_path")(Volts()))
    first = "unchanged"
    match [1, 2]:
        case [first, 3]:
            pass
    print(first)
    attempt(lambda: defined_too_late())


asyncio.run(main())


def defined_too_late():
    pass
