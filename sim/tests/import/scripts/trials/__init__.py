"""Seeded random calls. Each line of output sums up the results and errors of one kind of call."""

COUNT = 25
state = [1]


def below(limit):
    state[0] = (state[0] * 1103515245 + 12345) % 2147483648
    return (state[0] >> 8) % limit


def one_of(items):
    return items[below(len(items))]


def several(make, most):
    return [make() for _ in range(below(most + 1))]


def trial(name, call, make_arguments):
    digest, errors = 0, 0
    for _ in range(COUNT):
        arguments = make_arguments()
        try:
            text = repr(call(*arguments))
        except Exception as error:
            text, errors = type(error).__name__, errors + 1
        for byte in text.encode():
            digest = (digest * 31 + byte) % 1000000007
    print(name, digest, errors)
