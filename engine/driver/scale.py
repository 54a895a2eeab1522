"""The scale of the scores that users see: 100 centipawns win half of their games.

The search's own centipawns are worth more on a full board than on a sparse one, so they are
stretched up to the score that wins half. Past it they are only shifted: a piece up is much the same
at any material.
"""

from collections.abc import Sequence
from typing import Any

from secateur.engine.scores import TABLEBASE_SCORE, is_mate

# The search's score that wins half of its games, on a sparse board and on a full one.
# `python -m training.fit_wdl` fits it. docs/uci.md says to which games.
EVEN_ODDS_SCORE = (211, 70)
SPARSE_PIECES, FULL_PIECES = 8, 32
TABLEBASE_WIN = 20_000  # as clients know it, less the plies until the table is reached
MAX_REPORTED = TABLEBASE_WIN - 1000


def fullness_of(pieces: int) -> float:
    """From 0 to 1. The first trades change little."""
    traded = (FULL_PIECES - pieces) / (FULL_PIECES - SPARSE_PIECES)
    return 1 - max(0, min(traded, 1)) ** 2


def between(ends: Sequence[float], fullness: Any) -> Any:
    sparse, full = ends
    return sparse + (full - sparse) * fullness


def rescaled(score: Any, before: Any, after: Any) -> float | Any:
    """From a scale on which `before` wins half of its games to another. Of arrays too."""
    clipped = (abs(score + before) - abs(score - before)) / 2
    return score + clipped * (after / before - 1)


def even_odds_score(pieces: int) -> float:
    return float(between(EVEN_ODDS_SCORE, fullness_of(pieces)))


def search_score(reported: int, pieces: int) -> int:
    return round(rescaled(reported, 100, even_odds_score(pieces)))


def reported_score(score: int, pieces: int) -> int:
    if abs(score) > TABLEBASE_SCORE:  # a mate is reported in moves
        return score
    if is_mate(score):
        size = abs(score) - TABLEBASE_SCORE + TABLEBASE_WIN
    else:
        size = min(round(rescaled(abs(score), even_odds_score(pieces), 100)), MAX_REPORTED)
    return size if score > 0 else -size
