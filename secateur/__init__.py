"""Secateur, a chess engine. `secateur.Engine` stands in for `chess.engine.SimpleEngine`."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Analysis", "Engine", "InputError"]

NAME = f"Secateur {__version__}"
AUTHOR = "the Secateur authors"

if sys.version_info < (3, 14):  # noqa: UP036, as pip does not guard a checkout
    raise ImportError(f"Secateur needs Python 3.14 or later, and {sys.executable} is older")

# A checkout keeps `engine/`, `perft/` and `uci.py` beside this package, and links to them from
# here. Git on Windows makes no links, so there we point at the real ones.
if not Path(__file__).with_name("engine").is_dir():
    __path__.insert(0, str(Path(__file__).parents[1]))

if TYPE_CHECKING:
    from secateur.api import Analysis, Engine, InputError
else:

    def __getattr__(name: str) -> object:
        """Imports the API on first use, as the UCI loop must answer before numba is loaded."""
        if name not in __all__:
            raise AttributeError(f"module 'secateur' has no attribute {name!r}")
        return getattr(import_module("secateur.api"), name)
