"""From a score to the chances of a win, a draw and a loss between equal players."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from secateur.engine.driver.limits import Line
from secateur.engine.driver.scale import between, fullness_of
from secateur.engine.scores import DRAW

# The reported centipawns that multiply the odds of a win by e, on a sparse board and on a full one.
# `python -m training.fit_wdl` fits them, along with the scale.
SPREAD = (14, 49)
MOST_TABLEBASE_PIECES = 7


def per_mille(line: Line, pieces: int) -> tuple[int, int, int]:
    if line.mate is not None:
        return (1000, 0, 0) if line.mate > 0 else (0, 0, 1000)
    score = DRAW if line.score == line.draw_score else line.score
    if score == DRAW and (not line.pv or pieces <= (MOST_TABLEBASE_PIECES if line.tbhits else 3)):
        return 0, 1000, 0  # a known draw
    win, loss = (round(1000 * win_chance(side, fullness_of(pieces))) for side in (score, -score))
    return win, 1000 - win - loss, loss


def win_chance(
    score: Any,
    fullness: Any,
    spread: Sequence[float] = SPREAD,
    tanh: Callable[[Any], Any] = math.tanh,
) -> Any:
    """With NumPy's `tanh`, of whole arrays."""
    return 0.5 + 0.5 * tanh((score - 100) / between(spread, fullness) / 2)
