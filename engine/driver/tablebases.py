"""Syzygy tablebases: reading them, and ranking the root's moves so that the result is kept."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import chess
import chess.syzygy

from secateur.engine.board.position import FIFTY_MOVES
from secateur.engine.driver.limits import Line
from secateur.engine.driver.scale import TABLEBASE_WIN
from secateur.engine.probing import WDL_WIN
from secateur.engine.scores import DRAW

RELAXED_CLOCK = 80  # any win that zeroes the clock by then will do; past it, only the quickest
DTZ_OF_ZEROING = {2: 1, 1: 101, 0: 0, -1: -101, -2: -1}  # by WDL

# Of the hard limit. Knowing each move's result is worth more than a search, and its distance less.
RESULTS_TIME_SHARE, DISTANCES_TIME_SHARE = 1 / 2, 1 / 12

ByMove = dict[chess.Move, int]
IsLate = Callable[[float], bool]  # whether this share of the time has gone


@dataclass(frozen=True)
class RootRanking:
    kept: list[chess.Move]  # the moves that we may play
    wdl: ByMove  # of all moves, for the mover
    scores: ByMove  # of those whose result is sure, fifty-move rule and all

    @property
    def is_settled(self) -> bool:
        return all(move in self.scores for move in self.kept)

    def candidates(self, count: int) -> list[chess.Move]:
        """The kept moves, made up to `count` with the best of the others."""
        ranked = sorted(self.wdl, key=lambda move: self._rank(move, self.wdl[move]))
        return ranked[: max(count, len(self.kept))]

    def correct(self, lines: Sequence[Line]) -> list[Line]:
        hits = len(self.wdl)
        corrected = [replace(self._rescored(line), tbhits=line.tbhits + hits) for line in lines]
        return sorted(corrected, key=lambda line: self._rank(line.pv[0], line.score))

    def _rank(self, move: chess.Move, score: int) -> tuple[bool, int]:
        """Kept moves first, then the best scores."""
        return move not in self.kept, -score

    def _rescored(self, line: Line) -> Line:
        """Where the tables are sure, the search knows better only when it has found the mate."""
        score = self.scores.get(line.pv[0])
        if score is None or (line.mate and score):
            return line
        return replace(line, score=score, mate=None, bound=None)


class Tablebases:
    def __init__(self, path: str, warn: Callable[[str], None]) -> None:
        """`path` is separated as PATH is. Raises ValueError if none of its folders has tables."""
        self._tables = chess.syzygy.Tablebase()
        self._warn = warn
        self._damaged: set[str] = set()
        self.most_pieces = 0
        problems = []
        for folder in filter(None, (each.strip(' "') for each in path.split(os.pathsep))):
            try:
                if not self._tables.add_directory(folder):
                    problems.append(f"there are no tablebases in {folder}")
            except OSError as error:
                problems.append(f"cannot read tablebases in {folder}: {error.strerror}")
            else:
                for table in Path(folder).glob("K*vK*.rtbw"):
                    self.most_pieces = max(self.most_pieces, len(table.stem) - len("v"))
        if not self.most_pieces and path.strip(os.pathsep):
            raise ValueError("; ".join(problems) or f"there are no .rtbw tables in {path}")
        for problem in problems:
            warn(problem)

    def probe_wdl(self, board: chess.Board) -> int | None:
        """None if a table is missing or damaged."""
        return self._probe(self._tables.probe_wdl, board)

    def _probe(self, read: Callable[[chess.Board], int], board: chess.Board) -> int | None:
        try:
            return read(board)
        except chess.syzygy.MissingTableError:
            return None
        except Exception as error:  # damaged data can fail anywhere in the decoder
            if (ending := chess.syzygy.calc_key(board)) not in self._damaged:
                self._damaged.add(ending)
                self._warn(f"a tablebase needed for {ending} is damaged: {error}")
            return None

    def rank_root_moves(
        self, board: chess.Board, moves: Sequence[chess.Move], is_late: IsLate
    ) -> RootRanking | None:
        """By results, and then by distances, which take far longer, as time and tables allow."""
        if chess.popcount(board.occupied) > self.most_pieces or board.castling_rights:
            return None
        recent = board.copy(stack=board.halfmove_clock)
        wdl: ByMove = {}
        scores: ByMove = {}
        dtz: ByMove = {}  # the plies to a capture, pawn move or mate, signed by the result
        for move in moves:
            with _playing(recent, move):
                if (
                    is_late(RESULTS_TIME_SHARE)
                    or (result := self._result_for_mover(recent)) is None
                ):
                    return None
                if result == DRAW or not recent.halfmove_clock or recent.is_checkmate():
                    dtz[move] = DTZ_OF_ZEROING[result]
            wdl[move] = result
            if move in dtz or abs(result) < WDL_WIN:
                scores[move] = int(result / WDL_WIN) * TABLEBASE_WIN

        best = max(wdl.values())
        kept = [move for move in moves if wdl[move] == best]
        for move in sorted((move for move in moves if move not in dtz), key=lambda m: -wdl[m]):
            if is_late(DISTANCES_TIME_SHARE):
                break
            with _playing(recent, move):
                plies = self._probe(self._tables.probe_dtz, recent)
            if plies is None:
                break
            dtz[move] = -plies + (1 if plies < 0 else -1)
            # A stored distance may be a ply short, so one that just fits proves nothing.
            spare = FIFTY_MOVES - board.halfmove_clock - abs(dtz[move])
            if spare and abs(wdl[move]) == WDL_WIN:
                scores[move] = TABLEBASE_WIN * wdl[move] // WDL_WIN if spare > 0 else DRAW
        if best != DRAW and all(move in dtz for move in kept):
            kept = _in_good_time(recent, {move: dtz[move] for move in kept})
        return RootRanking(kept, wdl, scores)

    def _result_for_mover(self, after: chess.Board) -> int | None:
        if after.is_checkmate():
            return WDL_WIN
        if after.is_repetition() or after.halfmove_clock >= FIFTY_MOVES:
            return DRAW
        wdl = self.probe_wdl(after)
        return None if wdl is None else -wdl


@contextmanager
def _playing(board: chess.Board, move: chess.Move) -> Iterator[None]:
    board.push(move)
    yield
    board.pop()


def _in_good_time(board: chess.Board, dtz: ByMove) -> list[chess.Move]:
    """Of wins, those that are quick enough. Of losses, the slowest."""
    limit = min(dtz.values())
    # Once we have gone in a circle, only the quickest way is sure not to do so again.
    if limit > 0 and not _has_repeated(board):
        limit = max(limit, RELAXED_CLOCK - board.halfmove_clock)
    return [move for move, plies in dtz.items() if plies <= limit]


def _has_repeated(board: chess.Board) -> bool:
    rewound = board.copy()
    seen = [rewound.epd()]
    while rewound.move_stack:
        rewound.pop()
        seen.append(rewound.epd())
    return len(set(seen)) < len(seen)
