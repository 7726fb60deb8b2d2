"""memoryview, of bytes and in one dimension. Natives take its __buffer__() in its place."""

import sys
from typing import Any

from cancelsim import Unworded, is_unknown, unmodelled  # type: ignore[import-not-found]


class memoryview:  # noqa: A001, N801
    _matches_as_ = "sequence"
    itemsize = 1

    def __new__(cls, source: Any) -> Any:
        if isinstance(source, memoryview) is True:
            return source[:]
        if is_unknown(source):
            return source[:]
        if not isinstance(source, (bytes, bytearray)):
            raise TypeError(Unworded())
        self = object.__new__(cls)
        self._data_, self._start_, self._length_ = source, 0, len(source)
        return self

    def __init__(self, source: Any) -> None:
        self._data_: Any
        self._start_: int
        self._length_: int

    def _span_(self, part: Any) -> Any:
        """Where a slice starts in the data, and its length."""
        if self._data_ is None:
            raise ValueError("operation forbidden on released memoryview object")
        before = len(bytes(self._length_)[: part.start or 0])
        return self._start_ + before, len(bytes(self._length_)[part])

    def _place_(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise IndexError(Unworded())
        return self._start_ + index % len(self)

    def __buffer__(self, flags: int = 0) -> Any:
        return bytes(self._data_[self._start_ : self._start_ + len(self)])

    def __len__(self) -> int:
        if self._data_ is None:
            raise ValueError("operation forbidden on released memoryview object")
        return self._length_

    def __getitem__(self, key: Any) -> Any:
        if is_unknown(key) or is_unknown(self._data_):
            return self._data_[key]
        if isinstance(key, int):
            return self._data_[self._place_(key)]
        if is_unknown(key.start) or is_unknown(key.stop) or key.step not in (None, 1):
            return unmodelled("this slice of a memoryview is not modelled")
        part = memoryview(self._data_)
        part._start_, part._length_ = self._span_(key)
        return part

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(self._data_, bytes) is True:
            raise TypeError(Unworded())
        if is_unknown(key) or is_unknown(self._data_):
            self._data_[key] = value
        elif isinstance(key, int):
            self._data_[self._place_(key)] = value
        elif is_unknown(value) or is_unknown(key.start) or is_unknown(key.stop):
            self._data_[key] = value
        else:
            start, length = self._span_(key)
            if length != len(value):
                raise ValueError(Unworded())
            self._data_[start : start + length] = bytes(value)

    def __iter__(self) -> Any:
        return iter(self.__buffer__())

    def __eq__(self, other: Any) -> Any:
        return self.__buffer__() == (bytes(other) if isinstance(other, memoryview) else other)

    def hex(self, *args: Any) -> Any:
        return self.__buffer__().hex(*args)

    if sys.implementation.name != "micropython":
        format = "B"
        ndim = 1

        @property
        def obj(self) -> Any:
            return self._data_

        @property
        def nbytes(self) -> int:
            return len(self)

        @property
        def readonly(self) -> bool:
            return isinstance(self._data_, bytes)

        def tobytes(self) -> Any:
            return self.__buffer__()

        def tolist(self) -> list[int]:
            return list(self)

        def cast(self, format: str) -> Any:  # noqa: A002
            return self[:] if format == "B" else unmodelled("memoryview.cast is modelled for bytes")

        def release(self) -> None:
            self._data_ = None

        def __enter__(self) -> Any:
            return self

        def __exit__(self, *_: Any) -> None:
            self.release()
