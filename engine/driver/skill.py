"""Playing other than the best move on purpose: to vary the opening, or to be beatable.

Each root move gets a random bonus, and the move with the best sum of score and bonus is
played. A move is thus the less likely the worse it is, and never chosen over a mate that was seen.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

import chess
import numpy as np

from secateur.engine.driver.habits import appeal, is_opening
from secateur.engine.driver.limits import Line
from secateur.engine.driver.search_thread import SearchThread
from secateur.engine.endgames import WON_ENDING
from secateur.engine.scores import INFINITY

Bonuses = dict[chess.Move, int]  # in centipawns

VARIETY_MARGIN = 20
MATING_NODES = 5000  # with fewer, a level would chase a bare king for ever, or stalemate it

# Elo, nodes, carelessness. docs/performance.md has the matches that rate them.
LEVELS = (
    (600, 1, 90),
    (1000, 6, 55),
    (1350, 36, 35),
    (1700, 115, 24),
    (2000, 310, 15),
    (2300, 600, 11),
    (2600, 1350, 7.3),
    (2800, 2700, 5.4),
    (3100, 10_000, 3.4),
    (3500, 2_000_000, 1),
)


@dataclass(frozen=True)
class Skill:
    """It counts nodes, not time, so it plays alike on any machine."""

    nodes: float  # no iteration starts after this many
    carelessness: float  # a move worse by this many centipawns is e times less likely

    @classmethod
    def rated(cls, elo: int) -> Skill:
        elos, *columns = np.transpose(LEVELS)
        return cls(*(math.exp(np.interp(elo, elos, np.log(column))) for column in columns))

    def is_content(self, best: Line, nodes: int) -> bool:
        return nodes >= max(self.nodes, MATING_NODES if best.score >= WON_ENDING else 0)

    def bonuses(self, board: chess.Board, moves: Iterable[chess.Move], random: Random) -> Bonuses:
        """Habit, and Gumbel noise, which gives many small slips and a few blunders."""
        whims = {move: appeal(board, move) - math.log(random.expovariate(1)) for move in moves}
        return {move: round(self.carelessness * whim) for move, whim in whims.items()}


def opening_bonuses(board: chess.Board, moves: Iterable[chess.Move], random: Random) -> Bonuses:
    return {move: random.randint(0, VARIETY_MARGIN) for move in moves} if is_opening(board) else {}


def pick_best(thread: SearchThread, best: Line, bonuses: Bonuses) -> Line:
    """The line to play. Only a move with a larger bonus than the best one's can overtake it."""
    if abs(best.score) >= WON_ENDING:  # bonuses would keep a won ending from ever ending
        return best
    choice = best
    for move in sorted(bonuses, key=lambda move: -bonuses[move]):
        head_start = bonuses[move] - bonuses[choice.pv[0]]
        if head_start <= 0 or thread.is_stopped:
            break
        thread.offer([move])
        rival = thread.search_root(best.depth, choice.score - head_start, INFINITY, move)
        if rival.pv:
            choice = rival
    thread.offer(bonuses)
    return choice
