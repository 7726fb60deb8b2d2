"""The signatures that decorators look at. Annotations are never evaluated, and so are unknown."""
# runtimes: ON_CPYTHON

from enum import IntEnum
from typing import Any

from cancelsim import is_unknown, unknown, unmodelled  # type: ignore[import-not-found]

_TAKES_REST = 4
_TAKES_KEYWORDS = 8


class _empty:  # noqa: N801
    pass


class _ParameterKind(IntEnum):
    POSITIONAL_ONLY = 0
    POSITIONAL_OR_KEYWORD = 1
    VAR_POSITIONAL = 2
    KEYWORD_ONLY = 3
    VAR_KEYWORD = 4


class Parameter:
    empty = _empty
    POSITIONAL_ONLY = _ParameterKind.POSITIONAL_ONLY
    POSITIONAL_OR_KEYWORD = _ParameterKind.POSITIONAL_OR_KEYWORD
    VAR_POSITIONAL = _ParameterKind.VAR_POSITIONAL
    KEYWORD_ONLY = _ParameterKind.KEYWORD_ONLY
    VAR_KEYWORD = _ParameterKind.VAR_KEYWORD

    def __init__(
        self, name: str, kind: Any, *, default: Any = _empty, annotation: Any = _empty
    ) -> None:
        self.name, self.kind, self.default, self.annotation = name, kind, default, annotation

    def replace(self, **changes: Any) -> Any:
        return Parameter(**{**self.__dict__, **changes})

    def __str__(self) -> Any:
        return unmodelled("the text of a parameter is not modelled")


class BoundArguments:
    def __init__(self, signature: Any, arguments: Any) -> None:
        self.signature, self.arguments = signature, arguments

    def _leading(self) -> Any:
        """Those that can be given by position."""
        found = []
        for parameter in self.signature.parameters.values():
            if parameter.kind > Parameter.VAR_POSITIONAL or parameter.name not in self.arguments:
                break
            found.append(parameter)
        return found

    @property
    def args(self) -> Any:
        values: Any = []
        for parameter in self._leading():
            value = self.arguments[parameter.name]
            values += value if parameter.kind is Parameter.VAR_POSITIONAL else [value]
        return tuple(values)

    @property
    def kwargs(self) -> Any:
        values: Any = {}
        for parameter in list(self.signature.parameters.values())[len(self._leading()) :]:
            if parameter.name in self.arguments:
                value = self.arguments[parameter.name]
                is_several = parameter.kind is Parameter.VAR_KEYWORD
                values.update(value if is_several else {parameter.name: value})
        return values

    def apply_defaults(self) -> None:
        given, self.arguments = self.arguments, {}
        for name, parameter in self.signature.parameters.items():
            nothing: Any = {Parameter.VAR_POSITIONAL: (), Parameter.VAR_KEYWORD: {}}
            value = given.get(name, nothing.get(parameter.kind, parameter.default))
            if value is not _empty:
                self.arguments[name] = value


class Signature:
    empty = _empty

    def __init__(self, parameters: Any = None, *, return_annotation: Any = _empty) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters or ()}
        self.return_annotation = return_annotation

    def replace(self, **changes: Any) -> Any:
        own = {"parameters": self.parameters.values(), "return_annotation": self.return_annotation}
        return Signature(**{**own, **changes})

    def bind_partial(self, /, *args: Any, **kwargs: Any) -> BoundArguments:
        arguments: Any = {}
        for name, parameter in self.parameters.items():
            takes_keyword = parameter.kind is not Parameter.POSITIONAL_ONLY and name in kwargs
            if parameter.kind is Parameter.VAR_POSITIONAL:
                arguments.update({name: args} if args else {})
                args = ()
            elif parameter.kind is Parameter.VAR_KEYWORD:
                arguments.update({name: kwargs} if kwargs else {})
                kwargs = {}
            elif args and parameter.kind is not Parameter.KEYWORD_ONLY:
                if takes_keyword:
                    raise TypeError(f"multiple values for argument {name!r}")
                arguments[name], args = args[0], args[1:]
            elif takes_keyword:
                arguments[name] = kwargs.pop(name)
        if args:
            raise TypeError("too many positional arguments")
        if kwargs:
            raise TypeError(f"got an unexpected keyword argument {next(iter(kwargs))!r}")
        return BoundArguments(self, arguments)

    def bind(self, /, *args: Any, **kwargs: Any) -> BoundArguments:
        bound = self.bind_partial(*args, **kwargs)
        for name, parameter in self.parameters.items():
            is_starred = parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
            if not is_starred and parameter.default is _empty and name not in bound.arguments:
                raise TypeError(f"missing a required argument: {name!r}")
        return bound

    def __str__(self) -> Any:
        return unmodelled("the text of a signature is not modelled")


def _parameters_of(function: Any) -> Any:
    code = function.__code__
    positional, named = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    kinds = [Parameter.POSITIONAL_ONLY] * code.co_posonlyargcount
    kinds += [Parameter.POSITIONAL_OR_KEYWORD] * (positional - len(kinds))
    kinds += [Parameter.KEYWORD_ONLY] * (named - positional)
    kinds += [Parameter.VAR_POSITIONAL] * bool(code.co_flags & _TAKES_REST)
    kinds += [Parameter.VAR_KEYWORD] * bool(code.co_flags & _TAKES_KEYWORDS)
    names = code.co_varnames[: len(kinds)]
    defaults = dict(zip(names[:positional][::-1], (function.__defaults__ or ())[::-1]))  # noqa: B905
    defaults.update(function.__kwdefaults__ or {})
    found = [
        Parameter(name, kind, default=defaults.get(name, _empty), annotation=unknown("annotation"))
        for name, kind in zip(names, kinds)  # noqa: B905
    ]
    return sorted(found, key=lambda parameter: parameter.kind)


def unwrap(func: Any, *, stop: Any = None) -> Any:
    while not is_unknown(func) and not (stop and stop(func)):
        inner = getattr(func, "__wrapped__", func)
        if inner is func:
            break
        func = inner
    return func


def signature(obj: Any, *, follow_wrapped: bool = True, **_: Any) -> Any:
    is_bound = not is_unknown(obj) and type(obj) is type(Signature().bind)
    function = getattr(obj, "__func__", None) if is_bound else obj
    function = unwrap(function) if follow_wrapped else function
    if is_unknown(function) or type(function) is not type(unwrap):
        return unmodelled("a signature is modelled for the program's own functions only")
    parameters = _parameters_of(function)
    if is_bound and parameters and parameters[0].kind < Parameter.VAR_POSITIONAL:
        del parameters[0]
    return Signature(parameters, return_annotation=unknown("annotation"))


def markcoroutinefunction(func: Any) -> Any:  # runtimes: SINCE_3_12
    getattr(func, "__func__", func)._is_coroutine_function_ = True
    return func
