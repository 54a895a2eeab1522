"""The types of compiled code. State lives in records, which numba passes as a single pointer."""

import ctypes
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Protocol,
    Self,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import numba
import numpy as np

# Plain `int` is int64. numba turns a mix of uint64 and int64 into a float, so keep them apart.
UInt64 = Annotated[int, np.uint64]
UInt16 = Annotated[int, np.uint16]
UInt8 = Annotated[int, np.uint8]
Int32 = Annotated[int, np.int32]
Int16 = Annotated[int, np.int16]

CACHE_LINE = 64
HUGE_PAGE = 2 << 20
LARGE_FIELD = 1024


class Array[Item](Protocol):
    """A NumPy array: of fixed `shape` in a record, and one-dimensional as an argument."""

    def __getitem__(self, index: int | tuple[int, ...]) -> Item: ...
    def __setitem__(self, index: int | tuple[int, ...], value: Item) -> None: ...
    def __len__(self) -> int: ...


def shape(*lengths: int) -> Any:
    """Gives an `Array` field of a record its size."""
    return lengths


def table(values: object, dtype: type[np.generic]) -> Array[int]:
    """A look-up table. Compiled code freezes the globals that it reads."""
    return cast(Array[int], np.array(values, dtype))


def uint64(value: int) -> int:
    """A constant that compiled code sees as unsigned."""
    return cast(int, np.uint64(value))


class Record:
    """Subclasses declare a NumPy structured type, one annotated field at a time."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        formats = [
            np.dtype((_dtype(hint), vars(cls).get(name, ()))) for name, hint in hints.items()
        ]
        # Large fields start on a cache line, so that no vector load straddles two.
        alignments = [CACHE_LINE if f.itemsize >= LARGE_FIELD else f.alignment for f in formats]
        offsets, end = [], 0
        for field, alignment in zip(formats, alignments, strict=True):
            offsets.append(end + -end % alignment)
            end = offsets[-1] + field.itemsize
        size = end + -end % max(alignments)
        layout: Any = {"names": [*hints], "formats": formats, "offsets": offsets, "itemsize": size}
        cls.dtype = np.dtype(layout, align=True)

    @classmethod
    def zeros(cls, count: int) -> np.recarray[Any, Any]:
        """An array of blank records. NumPy asks for huge pages, if we leave room for whole ones."""
        size = count * cls.dtype.itemsize
        alignment = HUGE_PAGE if size > HUGE_PAGE // 8 else CACHE_LINE
        memory = np.zeros(size + 2 * alignment, np.uint8)
        start = -memory.ctypes.data % alignment
        return memory[start : start + size].view(cls.dtype).view(np.recarray)

    @classmethod
    def new(cls) -> Self:
        return cast(Self, cls.zeros(1)[0])

    @classmethod
    def offset(cls, field: str) -> int:
        return int(cast(Any, cls.dtype.fields)[field][1])

    @classmethod
    def quick_view(cls, records: np.ndarray[Any, Any]) -> Self:
        """The first of `records`, through ctypes. NumPy takes microseconds to reach one field."""
        memory = np.asarray(records).view(np.uint8).data
        view: Any = _c_type(cls.dtype).from_buffer(memory)
        view.data = memory  # where numba looks for an argument's bytes
        return cast(Self, view)


def as_numpy(array: Array[Any]) -> np.ndarray[Any, Any]:
    """Lets plain Python slice and fill a record's array."""
    return cast(np.ndarray[Any, Any], array)


def numba_type(hint: Any) -> Any:
    if hint is type(None):
        return numba.void
    if get_origin(hint) is tuple:
        return numba.types.Tuple([numba_type(item) for item in get_args(hint)])
    scalar = numba.from_dtype(_dtype(hint))
    return scalar[::1] if get_origin(hint) is Array else scalar


def _dtype(hint: Any) -> Any:
    if get_origin(hint) is Array:
        return _dtype(get_args(hint)[0])
    if get_origin(hint) is Annotated:
        return np.dtype(get_args(hint)[1])
    return np.dtype(hint.dtype if issubclass(hint, Record) else hint)


@cache
def _c_type(dtype: Any) -> Any:
    """NumPy's own conversion of a record uses a layout that ctypes deprecates."""
    if dtype.shape:
        return _c_type(np.dtype((dtype.base, dtype.shape[1:]))) * dtype.shape[0]
    if not dtype.fields:
        return np.ctypeslib.as_ctypes_type(dtype)
    fields, end = [], 0
    for name, (kind, offset) in dtype.fields.items():
        fields += [("", ctypes.c_char * (offset - end)), (name, _c_type(kind))]
        end = offset + kind.itemsize
    fields.append(("", ctypes.c_char * (dtype.itemsize - end)))
    return type("Fields", (ctypes.Structure,), {"_fields_": fields})
