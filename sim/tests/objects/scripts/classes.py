import asyncio

from showing import fails, show


class Base:
    def __init__(self, size=1):
        self.size = size

    def chain(self):
        return "base"

    @classmethod
    def make(cls, size):
        return cls(size)

    @staticmethod
    def twice(number):
        return 2 * number

    @property
    def half(self):
        return self.size // 2

    @half.setter
    def half(self, value):
        self.size = 2 * value

    def __repr__(self):
        return "%s(%r)" % (type(self).__name__, self.size)


class Left(Base):
    def chain(self):
        return "left " + super().chain()


class Right(Base):
    def chain(self):
        return "right " + super().chain()


class Diamond(Left, Right):
    pass


class Amount:
    def __init__(self, cents):
        self.cents = cents

    def __eq__(self, other):
        return isinstance(other, Amount) and self.cents == other.cents

    def __hash__(self):
        return hash(self.cents)

    def __lt__(self, other):
        return self.cents < other.cents

    def __radd__(self, other):
        return other + self.cents

    def __bool__(self):
        return self.cents != 0

    def __str__(self):
        return "%dc" % self.cents


class Squares:
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return [0, 1, 4][index]


class Proxy:
    def __getattr__(self, name):
        if name == "absent":
            raise AttributeError(name)
        return name.upper()

    def __call__(self, *args):
        return args


class Slotted:
    __slots__ = ("kept",)


class Refusal(Exception):
    def __init__(self, code):
        super().__init__("refused")
        self.code = code


def set_half():
    box = Base()
    box.half = 4
    setattr(box, "made" + "up", 1)
    return box, box.half, sorted(box.__dict__), box.chain == box.chain


async def main():
    show(
        set_half,
        lambda: (Diamond().chain(), Diamond.make(3), Diamond.twice(2), Base.chain(Left())),
        lambda: (isinstance(Diamond(), Right), issubclass(Base, (int, Left)), callable(Base())),
        lambda: (
            Amount(1) != Amount(1),
            2 == Amount(2),
            {Amount(1): "a"}[Amount(1)],
            not Amount(0),
        ),
        lambda: (f"{min(Amount(2), Amount(1))}", sum([Amount(1), Amount(2)])),
        lambda: (list(Squares()), 4 in Squares(), list(reversed(Squares()))),
        lambda: (Proxy().name, hasattr(Proxy(), "absent"), Proxy()(1, 2), hasattr(5, "_fields")),
        lambda: (
            Refusal(1),
            str(Refusal(2)),
            Refusal(3).code,
            ValueError(1, 2),
            str(KeyError("k")),
        ),
        lambda: (str(OSError(110)), OSError(110).errno, OSError(104, "reset")),
        lambda: (asyncio.TimeoutError, issubclass(asyncio.TimeoutError, OSError), int),
        lambda: Base().absent,
        lambda: Base.absent,
    )
    fails(
        lambda: Amount(2) > Amount(1),
        lambda: setattr(Slotted(), "other", 1),
        lambda: setattr(set_half, "calls", 1) or set_half.calls,
    )


asyncio.run(main())
