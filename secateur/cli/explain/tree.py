"""Turns the trace of a search into a tree that is small enough to read.

The search scores each position for its side to move. Here every number is turned to the view of the
side to move at the root, so that one player raises alpha and the other lowers beta.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

import chess

from secateur.engine.driver.limits import Visit
from secateur.engine.scores import INFINITY, mate_in

Kind = Literal["best", "searched", "cutoff", "hidden", "cut"]
MOST_NAMED = 3


@dataclass(frozen=True)
class Traced:
    visit: Visit
    replies: list[Traced]


@dataclass(frozen=True)
class Branch:
    kind: Kind
    text: str
    window: str = ""
    value: str = ""
    branches: list[Branch] = field(default_factory=list)

    @property
    def caption(self) -> str:
        return " ".join(filter(None, [self.text, self.window, self.value]))


class Recorder:
    """Collects the visits of the first few plies. A move is reported after its replies."""

    def __init__(self, plies: int) -> None:
        self.plies = plies
        self.by_ply: dict[int, list[Traced]] = defaultdict(list)

    def __call__(self, visit: Visit) -> None:
        if visit.ply < self.plies:
            self.by_ply[visit.ply].append(Traced(visit, self.by_ply.pop(visit.ply + 1, [])))


def grow(
    board: chess.Board, moves: list[Traced], depth: int, width: int, on_best_line: bool = True
) -> list[Branch]:
    """Branches for the best move and the first few others, and a note each for the rest."""
    if not moves:
        return []
    best = max(moves, key=lambda traced: traced.visit.score)
    shown = [best, *[traced for traced in moves if traced is not best][: width - 1]]

    branches: list[Branch] = []
    for is_shown, run in groupby(moves, key=lambda traced: any(traced is each for each in shown)):
        if is_shown:
            branches += [
                branch(board, traced, depth, width, on_best_line and traced is best)
                for traced in run
            ]
        else:
            branches.append(Branch("hidden", f"{len(list(run))} more searched"))

    searched = {traced.visit.move for traced in moves}
    if cut := [board.san(move) for move in board.legal_moves if move not in searched]:
        names = " ".join(cut[:MOST_NAMED]) + (" ..." if len(cut) > MOST_NAMED else "")
        branches.append(Branch("cut", f"{len(cut)} cut: {names}"))
    return branches


def branch(board: chess.Board, traced: Traced, depth: int, width: int, is_best: bool) -> Branch:
    visit = traced.visit
    sign = -1 if visit.ply % 2 else 1
    low, high = sorted([sign * visit.alpha, sign * visit.beta])
    value = sign * visit.score
    child = board.copy()
    child.push(visit.move)
    # Outside its window a search stops early, and proves only a bound. A leaf's value is exact.
    is_leaf = visit.ply + 1 == depth or child.is_game_over()
    relation = "=" if is_leaf or low < value < high else "<=" if value <= low else ">="
    return Branch(
        "best" if is_best else "cutoff" if visit.score >= visit.beta else "searched",
        board.variation_san([visit.move]),
        window=f"[{score_text(low)}, {score_text(high)}]",
        value=f"{relation} {score_text(value)}",
        branches=grow(child, traced.replies, depth, width, is_best),
    )


def cutoff_rules(root: Branch) -> list[str]:
    other = "Black" if root.text == "White" else "White"
    return [
        f"A move by {root.text} cuts the rest when its value is at or above beta, the right edge.",
        f"A move by {other} cuts the rest when its value is at or below alpha, the left edge.",
    ]


def score_text(score: int) -> str:
    if abs(score) >= INFINITY:
        return "+inf" if score > 0 else "-inf"
    mate = mate_in(score)
    return f"{score:+}" if mate is None else f"#{mate}"
