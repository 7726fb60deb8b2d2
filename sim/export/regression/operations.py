"""Lets a stub go where Python would not ask it: `is`, a table's keys, a built-in's arguments.

Each such operation in the source is passed to a function here, which does just what Python does
unless an operand is a stub.
"""

import ast
import collections
import contextlib
import enum
import inspect
import operator
import sys
import types
import typing
from typing import Any

from stubs import Stub, StubBase, stub_error

# What these compute from a stub is a stub.
COMPUTING_MODULES = "base64 binascii _struct struct json math datetime decimal fractions".split()
COMPUTING_BUILT_INS = (
    "abs bin bytearray bytes callable chr dict divmod float hasattr hex int issubclass len max "
    "memoryview min oct ord pow range repr round sorted str sum type"
).split()
QUESTIONS = "iscoroutine iscoroutinefunction isawaitable isfuture isclass isasyncgen".split()
COLLECTIONS = (dict, set, frozenset, list, tuple, collections.OrderedDict, collections.deque)
TEXTS_AND_NUMBERS = (str, bytes, int, float)


def is_same(left: Any, right: Any) -> bool:
    stub, other = (left, right) if isinstance(left, Stub) else (right, left)
    if not isinstance(stub, Stub):
        return left is right
    known = stub._stub_kept.get(("is", id(other)), stub is other)
    stub._stub_kept["is", id(other)] = Stub.run.world.answer("identities", known)
    return stub._stub_kept["is", id(other)]


def key_in(table: Any, key: Any, is_required: bool = False) -> Any:
    """The key that this one is taken to be. Only a stub can be taken for another."""
    if key in table:  # asked from here, a stub equals only itself
        return key
    keys = [each for each in table if isinstance(key, Stub) or isinstance(each, Stub)]
    stub = key if isinstance(key, Stub) else next(iter(keys), None)
    if not keys or stub is None:
        return key
    known = stub._stub_kept.get(("key", id(table), id(key)), 0 if is_required else None)
    place = stub._stub_kept["key", id(table), id(key)] = Stub.run.world.answer("keys", known)
    place = 0 if place is None and is_required else place
    return key if place is None else keys[min(place, len(keys) - 1)]


def is_in(item: Any, container: Any) -> bool:
    if isinstance(container, Stub):
        return container._stub_answer("in", item)._stub_truth()
    if type(container) in COLLECTIONS:
        return key_in(container, item) in container
    if isinstance(item, Stub) and isinstance(container, (str, bytes, range)):
        return item._stub_answer("within", container)._stub_truth()
    return item in container


def as_type(value: Any) -> Any:
    """typing would take a stub for the text of a name."""
    if type(value) in (tuple, list):
        return type(value)(as_type(each) for each in value)
    return Any if isinstance(value, Stub) else value


def item_of(container: Any, key: Any) -> Any:
    if type(container) in (dict, collections.OrderedDict):
        key = key_in(container, key, is_required=True)
    elif isinstance(key, Stub) and isinstance(container, (list, tuple, str, bytes, bytearray)):
        return container[0] if isinstance(container, (list, tuple)) and container else key
    elif isinstance(container, type) or type(container).__module__ == "typing":
        key = as_type(key)
    return operator.getitem(container, key)


class Deleting:
    def __init__(self, container: Any) -> None:
        self.container = container

    def __delitem__(self, key: Any) -> None:
        is_table = type(self.container) in (dict, collections.OrderedDict)
        del self.container[key_in(self.container, key, is_required=True) if is_table else key]


def is_instance(value: Any, classes: Any) -> Any:
    if isinstance(value, Stub):
        answer = value._stub_answer("isinstance", classes)
        answer._stub_kept["if true"] = lambda: value._stub_kept.setdefault("a kind of", classes)
        return answer
    if isinstance(classes, tuple):
        return any(is_instance(value, each) for each in classes)
    return not isinstance(classes, Stub) and isinstance(value, classes)


def attribute_of(owner: Any, name: Any, *default: Any) -> Any:
    return name._stub_derived() if isinstance(name, Stub) else getattr(owner, name, *default)


def computes(function: Any) -> bool:
    if isinstance(function, (types.BuiltinFunctionType, types.MethodType)):
        owner = function.__self__
        cls = owner if isinstance(owner, type) else type(owner)
        if cls in TEXTS_AND_NUMBERS or cls.__module__ in COMPUTING_MODULES:
            return True
    elif not isinstance(function, (types.FunctionType, type)):
        return False
    module = str(function.__module__).partition(".")[0]
    names = {"builtins": COMPUTING_BUILT_INS, "asyncio": QUESTIONS, "inspect": QUESTIONS}
    is_listed = module in COMPUTING_MODULES or function.__name__ in names.get(module, ())
    return is_listed or isinstance(function, enum.EnumMeta)


def lenient(function: Any) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        if function.__name__ == "join" and arguments and not isinstance(arguments[0], Stub):
            arguments = (list(arguments[0]),)
        values = [*arguments, *(options.values() if function is not dict else ())]
        values += arguments[0] if function.__name__ == "join" and arguments else []
        for value in values:
            if isinstance(value, Stub):
                return value._stub_answer(function.__name__, arguments[1:])
        return function(*arguments, **options)

    return call


def by_key(method: Any) -> Any:
    def call(key: Any, *default: Any) -> Any:
        Stub.run.note(method.__name__, is_done=True)
        is_required = method.__name__ in ("pop", "remove") and not default
        return method(key_in(method.__self__, key, is_required), *default)

    return call


def on_running_loop(function: Any) -> Any:
    """A `loop=` that was made up is the one that runs."""

    def call(*arguments: Any, loop: Any, **options: Any) -> Any:
        options |= {"loop": loop} if loop is None or loop is Stub.run.loop else {}
        return function(*arguments, **options)

    module = "" if isinstance(function, Stub) else str(getattr(function, "__module__", ""))
    return call if module.partition(".")[0] in ("asyncio", "_asyncio") else function


def callee(function: Any) -> Any:
    if function is isinstance or function is getattr:
        return is_instance if function is isinstance else attribute_of
    if isinstance(function, types.BuiltinFunctionType) and type(function.__self__) in (dict, set):
        is_lookup = function.__name__ in ("get", "pop", "remove", "discard")
        return by_key(function) if is_lookup else function
    if function is typing.TypeVar:
        return lambda name, *limits, **options: typing.TypeVar(name)
    return lenient(function) if computes(function) else function


def spread(value: Any) -> Any:
    """A stub after `*` or `**` gives nothing, and `filling` makes up for it."""
    Stub.run.world.has_spread_a_stub |= isinstance(value, Stub)
    return {} if isinstance(value, Stub) else value


def keywords(value: Any) -> Any:
    """Nor does a key that is a stub."""
    return {key: item for key, item in spread(value).items() if not isinstance(key, Stub)}


def filling(function: Any) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        if Stub.run.world.has_spread_a_stub:
            with contextlib.suppress(TypeError, ValueError):
                arguments, options = filled(function, *arguments, **options)
        return function(*arguments, **options)

    Stub.run.world.has_spread_a_stub = False
    return call if isinstance(function, (type, types.FunctionType, types.MethodType)) else function


def filled(function: Any, /, *arguments: Any, **options: Any) -> tuple[Any, Any]:
    """With a stub for each argument that it needs and lacks."""
    signature = inspect.signature(function)
    bound = signature.bind_partial(*arguments, **options)
    for name, parameter in signature.parameters.items():
        if parameter.default is parameter.empty and "VAR" not in parameter.kind.name:
            bound.arguments.setdefault(name, Stub(name))
    return bound.args, bound.kwargs


def decorator(function: Any) -> Any:
    """A stub leaves a function as it is, and may have given a class its constructor."""

    def decorate(decorated: Any) -> Any:
        if isinstance(decorated, type) and decorated.__mro__[1:] == (object,):
            for name in {"__init__", "__getattr__"} - set(vars(decorated)):
                setattr(decorated, name, vars(StubBase)[name])
        return decorated

    # What a stub should have made into a decorator cannot be called.
    return decorate if isinstance(function, Stub) or not callable(function) else function


def unless_stubbed(name: str) -> Any:
    """A scan leaves out some functions, and the answers that it got are those of their stubs."""
    names = (name, f"{sys._getframe(1).f_globals['__name__']}.{name}")
    is_stubbed = any(each in names for each in Stub.run.plan.stubbed)
    return lambda function: Stub(name) if is_stubbed else function


def error_from(value: Any) -> Any:
    """What can be raised or caught in its place."""
    if isinstance(value, tuple):
        return tuple(error_from(each) for each in value)
    return stub_error(value._stub_label) if isinstance(value, Stub) else value


PASSED_TO = (
    *(is_same, is_in, item_of, Deleting, callee, on_running_loop, spread, keywords),
    *(filling, decorator, unless_stubbed, error_from),
)
OPERATIONS = {f"<{each.__name__}>": each for each in PASSED_TO}


def passed_to(function: Any, place: Any, *operands: Any) -> Any:
    name = ast.copy_location(ast.Name(f"<{function.__name__}>", ast.Load()), place)
    return ast.copy_location(ast.Call(name, list(operands), []), place)


class Passing(ast.NodeTransformer):
    path: tuple[str, ...] = ()  # the names of the definitions around the node

    def visit_Compare(self, node: Any) -> Any:
        self.generic_visit(node)
        kind = type(node.ops[0])
        function = {ast.Is: is_same, ast.IsNot: is_same, ast.In: is_in, ast.NotIn: is_in}.get(kind)
        if not function or len(node.ops) > 1:
            return node
        call = passed_to(function, node, node.left, *node.comparators)
        is_negated = kind in (ast.IsNot, ast.NotIn)
        return ast.copy_location(ast.UnaryOp(ast.Not(), call), node) if is_negated else call

    def visit_Subscript(self, node: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and ast.Slice not in map(type, ast.walk(node.slice)):
            return passed_to(item_of, node, node.value, node.slice)
        if isinstance(node.ctx, ast.Del):
            node.value = passed_to(Deleting, node, node.value)
        return node

    def visit_Call(self, node: Any) -> Any:
        self.generic_visit(node)
        starred = [each for each in node.args if isinstance(each, ast.Starred)]
        starred += [each for each in node.keywords if not each.arg]
        for each in starred:
            passing = spread if isinstance(each, ast.Starred) else keywords
            each.value = passed_to(passing, each.value, each.value)
        if any(each.arg == "loop" for each in node.keywords):
            node.func = passed_to(on_running_loop, node, node.func)
        elif node.args or node.keywords:
            node.func = passed_to(callee, node, node.func)
        node.func = passed_to(filling, node, node.func) if starred else node.func
        return node

    def visit_Dict(self, node: Any) -> Any:
        self.generic_visit(node)
        pairs = zip(node.keys, node.values, strict=True)
        node.values = [value if key else passed_to(spread, value, value) for key, value in pairs]
        return node

    def visit_Raise(self, node: Any) -> Any:
        self.generic_visit(node)
        node.exc = node.exc and passed_to(error_from, node, node.exc)
        node.cause = node.cause and passed_to(error_from, node, node.cause)
        return node

    def visit_ExceptHandler(self, node: Any) -> Any:
        self.generic_visit(node)
        node.type = node.type and passed_to(error_from, node.type, node.type)
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        self.path += (node.name,)
        self.generic_visit(node)
        name, self.path = ast.copy_location(ast.Constant(".".join(self.path)), node), self.path[:-1]
        node.decorator_list = [passed_to(decorator, each, each) for each in node.decorator_list]
        place = (node.decorator_list or [node])[0]
        node.decorator_list.insert(0, passed_to(unless_stubbed, place, name))
        return node

    def visit_AnnAssign(self, node: Any) -> Any:
        """dataclasses reads the text of an annotation."""
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        return node

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef
