"""Exception groups, which before 3.11 come from the package exceptiongroup."""

import sys
from typing import Any

if sys.version_info >= (3, 11):
    AnyGroup: Any = BaseExceptionGroup

    def group_of(message: str, errors: Any) -> Any:
        return BaseExceptionGroup(message, errors)

else:

    class AnyGroup(BaseException):
        def __init__(self, message: str, exceptions: Any) -> None:
            super().__init__(message, exceptions)
            self.message = message
            self.exceptions = tuple(exceptions)

        def split(self, wanted: Any) -> Any:
            is_class = isinstance(wanted, (type, tuple))
            if isinstance(self, wanted) if is_class else wanted(self):
                return self, None
            sides: Any = ([], [])
            for error in self.exceptions:
                if isinstance(error, AnyGroup):
                    parts = error.split(wanted)
                elif isinstance(error, wanted) if is_class else wanted(error):
                    parts = (error, None)
                else:
                    parts = (None, error)
                for index in (0, 1):
                    if parts[index] is not None:
                        sides[index].append(parts[index])
            return tuple([group_of(self.message, side) if side else None for side in sides])

    class ExceptionGroup(AnyGroup, Exception):
        pass

    def group_of(message: str, errors: Any) -> Any:
        are_errors = all([isinstance(error, Exception) for error in errors])
        return (ExceptionGroup if are_errors else AnyGroup)(message, errors)
