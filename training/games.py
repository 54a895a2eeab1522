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


def read_games(paths: Iterable[Path], most: float = math.inf) -> np.ndarray[Any, Any]:
    """Past `most` samples, it takes about that many at even intervals, so from all the games."""
    parts = []
    for path in paths:
        try:
            parts.append(np.load(path, mmap_mode="r"))
            if parts[-1].dtype != Sample.dtype:
                raise ValueError
        except (EOFError, ValueError):
            raise ValueError(f"{path} is damaged, or does not hold self-play samples") from None
    if not parts:
        raise ValueError("there are no games: run `python -m training.selfplay` first")
    interval = max(1, math.ceil(sum(map(len, parts)) / most))
    # Joining them as bytes keeps the padding that compiled code expects.
    whole = np.dtype((np.void, Sample.dtype.itemsize))
    return np.concatenate([part.view(whole)[::interval] for part in parts]).view(Sample.dtype)
