"""Self-play games on disk: NumPy files of samples, each game's in the order played."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from secateur.engine.board.position import Position
from secateur.engine.jit.records import Int16, Record, UInt8, UInt16, UInt64

GAMES_FOLDER = Path("runs/games")
LOSS, DRAWN, WIN = range(3)


class Sample(Record):
    """A position of a game. Score and result are for the side to move."""

    position: Position
    game: UInt64  # a random id
    score: Int16
    move: UInt16
    result: UInt8


def _open_games(path: Path) -> np.ndarray[Any, Any]:
    """As rows of bytes, whose copies keep the padding that compiled code expects."""
    try:
        samples: np.ndarray[Any, Any] = np.load(path, mmap_mode="r")
        if samples.dtype != Sample.dtype:
            raise ValueError
    except EOFError, ValueError:
        raise ValueError(f"{path} is damaged, or does not hold self-play samples") from None
    return samples.view((np.void, Sample.dtype.itemsize))


def read_games(paths: Iterable[Path], most: float = math.inf) -> np.ndarray[Any, Any]:
    """Past `most` samples, it takes about that many at even intervals, so from all the games."""
    lengths = {path: len(_open_games(path)) for path in paths}
    if not lengths:
        raise ValueError("there are no games: run `python -m training.selfplay` first")
    interval = max(1, sum(lengths.values()) / most)
    parts = [
        _open_games(path)[np.arange(0, length, interval).astype(int).clip(max=length - 1)]
        for path, length in lengths.items()
    ]
    return np.concatenate(parts).view(Sample.dtype)
