"""What the scripts share."""


def show(*functions):
    """Prints what each returns, or the error with its message."""
    for function in functions:
        try:
            print(repr(function()))
        except Exception as error:
            print(type(error).__name__, error)


def fails(*functions):
    """The same without the message, for errors whose wording is not modelled."""
    for function in functions:
        try:
            print(repr(function()))
        except Exception as error:
            print(type(error).__name__)


def pseudorandom(seed, below):
    while True:
        seed = (seed * 1103515245 + 12345) % 2147483648
        yield (seed >> 8) % below
