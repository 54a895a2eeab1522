"""Cuts a game into stretches, so that even a single one uses every core, and searches them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING

import chess
import chess.pgn
from chess.engine import Limit, PovScore

if TYPE_CHECKING:
    from secateur import Engine

LONGEST_STRETCH = 24  # plies
LONGEST_LINE = 8


@dataclass(frozen=True)
class Stretch:
    """The positions of a game from ply `first` to the end of `moves`."""

    game: int
    fen: str = chess.STARTING_FEN
    chess960: bool = False
    moves: tuple[chess.Move, ...] = ()  # from the start of the game, for its repetitions
    first: int = 0
    is_last: bool = True


@dataclass(frozen=True)
class Evaluation:
    score: PovScore
    line: list[chess.Move]


@dataclass(frozen=True)
class Searched:
    game: int
    first: int
    is_last: bool
    evaluations: list[Evaluation | None]  # None where a null move has left a king in check
    seconds: float


def cut(game: chess.pgn.Game | None, number: int) -> Iterator[Stretch]:
    """Neighbours share a position. A game with no moves gets an empty stretch, to keep its turn."""
    if not game or not (moves := tuple(game.mainline_moves())):
        yield Stretch(number)
        return
    board, count = game.board(), ceil(len(moves) / LONGEST_STRETCH)
    for first, last in pairwise(len(moves) * index // count for index in range(count + 1)):
        yield Stretch(number, board.fen(), board.chess960, moves[:last], first, last == len(moves))


def search_stretch(engine: Engine, stretch: Stretch, *, limit: Limit) -> Searched:
    """Backwards, so that the hash table already knows how each move that was played turns out."""
    board = chess.Board(stretch.fen, chess960=stretch.chess960)
    for move in stretch.moves:
        board.push(move)
    evaluations: list[Evaluation | None] = []
    seconds, fresh_game = 0.0, object()
    while stretch.moves:
        if board.was_into_check():
            evaluations.append(None)
        else:
            info = engine.analyse(board, limit, game=fresh_game)
            evaluations.append(Evaluation(info["score"], info.get("pv", [])[:LONGEST_LINE]))
            seconds += info["time"]
        if len(board.move_stack) == stretch.first:
            break
        board.pop()
    return Searched(stretch.game, stretch.first, stretch.is_last, evaluations[::-1], seconds)
