"""What a search is asked for, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import chess

from secateur.engine.scores import DRAW, MATE, mate_in

MAX_DEPTH = 100
MAX_PERFT_DEPTH = 20


@dataclass(frozen=True)
class Limits:
    """A search ends at the first limit that it reaches. Times are in seconds."""

    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None  # look for a mate in at most this many moves
    movetime: float | None = None
    clock: float | None = None  # of the side to move
    increment: float = 0.0
    moves_to_go: int | None = None
    root_moves: tuple[chess.Move, ...] = ()  # search only these; none means all

    @property
    def is_timed(self) -> bool:
        return self.movetime is not None or self.clock is not None

    @property
    def is_endless(self) -> bool:
        return not (self.is_timed or self.depth or self.nodes or self.mate)


@dataclass(slots=True)  # each pass makes one, and a frozen one takes four times as long
class Line:
    """The best line found so far. Scores are for the side to move."""

    pv: tuple[chess.Move, ...]  # empty only when there is no legal move
    score: int  # in centipawns, unless there is a mate
    mate: int | None = None  # in moves: negative when being mated, 0 when mated
    bound: Literal["lowerbound", "upperbound"] | None = None
    depth: int = 0
    seldepth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    hashfull: int = 0  # per mille
    tbhits: int = 0
    draw_score: int = DRAW  # as contempt has it
    rank: int = 1  # among the lines of a MultiPV search

    @property
    def move(self) -> chess.Move | None:
        return self.pv[0] if self.pv else None

    @property
    def nodes_per_second(self) -> int:
        return round(self.nodes / max(self.seconds, 1e-6))


@dataclass(frozen=True)
class CurrentMove:
    """The root move that a long search is working on."""

    depth: int
    move: chess.Move
    number: int  # in the order of the search, from 1


Report = Callable[[Line], None]
Watch = Callable[[CurrentMove], None]


@dataclass(frozen=True)
class Mode:
    """Switches that take the search apart. With all of them off it is bare alpha-beta."""

    selective: bool = True  # pruning, reductions and extensions: all that can change the value
    memory: bool = True  # the hash table, and all move ordering beyond MVV-LVA
    mvv_lva: bool = True  # captures first: most valuable victim, then least valuable attacker
    quiescence: bool = True  # play out captures at the leaves


@dataclass(frozen=True)
class Visit:
    """A move that a traced search has finished with. Its replies were reported before it."""

    ply: int  # 0 for a root move
    move: chess.Move
    alpha: int  # the mover's window before the move
    beta: int
    score: int  # for the mover; at `beta` or above, the remaining moves are cut


def game_over_line(board: chess.Board) -> Line:
    score = -MATE if board.is_check() else DRAW
    return Line((), score, mate_in(score))
