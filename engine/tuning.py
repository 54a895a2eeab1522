"""The tuning build, in which a tunable parameter can be set without compiling again.

The environment variable SECATEUR_TUNING selects it. Importing this module does not import numba.
"""

import ctypes
import os
from collections.abc import Mapping
from types import ModuleType
from typing import Any

VARIABLE = "SECATEUR_TUNING"
IS_TUNING = bool(os.environ.get(VARIABLE))
SYMBOL = "secateur_tunables"

_values = (ctypes.c_int64 * 256)()  # what compiled code reads
_slots = iter(range(len(_values)))


class Tunable(int):
    allowed: range
    slot: int

    @classmethod
    def of(cls, value: int, allowed: range, slot: int) -> Tunable:
        made = cls(value)
        made.allowed, made.slot, _values[slot] = allowed, slot, value
        return made


def tunable(value: int, lowest: int, highest: int) -> int:
    return Tunable.of(value, range(lowest, highest + 1), next(_slots)) if IS_TUNING else value


def tunables(module: ModuleType) -> dict[str, Tunable]:
    """Empty in a normal build."""
    return {name: value for name, value in vars(module).items() if isinstance(value, Tunable)}


def assign(module: ModuleType, values: Mapping[str, int]) -> None:
    """For all engines in this process."""
    for name, value in values.items():
        old = getattr(module, name)
        setattr(module, name, Tunable.of(value, old.allowed, old.slot))


def read_at_run_time() -> None:
    """Has numba compile each use of a `Tunable` into a load from memory."""
    from llvmlite import binding, ir
    from numba import types
    from numba.core.imputils import lower_constant

    word = ir.IntType(64)
    binding.add_symbol(SYMBOL, ctypes.addressof(_values))

    def lower(_context: Any, builder: Any, _type: Any, value: int) -> Any:
        if not isinstance(value, Tunable):
            return word(int(value))
        module = builder.module
        first = module.globals.get(SYMBOL) or ir.GlobalVariable(module, word, SYMBOL)
        return builder.load(builder.gep(first, [word(value.slot)]))

    lower_constant(types.int64)(lower)
