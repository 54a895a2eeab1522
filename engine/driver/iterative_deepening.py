"""Iterative deepening: search one ply deeper each time, until a limit is met.

The shallow searches cost little, and leave behind the move ordering that makes the deep one fast.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import chess

from secateur.engine import parameters as p
from secateur.engine.driver.control import Control
from secateur.engine.driver.fallback import search_in_python
from secateur.engine.driver.limits import MAX_DEPTH, CurrentMove, Limits, Line, Mode, Report, Watch
from secateur.engine.driver.root_plan import RootPlan
from secateur.engine.driver.scale import reported_score
from secateur.engine.driver.search_thread import SearchThread
from secateur.engine.driver.skill import pick_best
from secateur.engine.driver.time_manager import TimeManager
from secateur.engine.driver.voting import elect
from secateur.engine.scores import INFINITY, MATE, is_loss
from secateur.engine.transposition import TranspositionTable

PLAYING = Mode()
PROVING = Mode(selective=False, quiescence=False)
FORCED_MOVE_DEPTH = 4  # enough for a score and a move to ponder on
QUIET_SECONDS = 1.0  # until then, only finished iterations are worth a client's time


@dataclass(kw_only=True)
class IterativeDeepening:
    """Carries out one plan: when to deepen, when to stop, and what to report."""

    board: chess.Board
    plan: RootPlan
    limits: Limits
    time: TimeManager
    control: Control
    threads: Sequence[SearchThread]  # the first leads
    table: TranspositionTable
    report: Report | None
    watch: Watch | None
    _current_move: CurrentMove | None = field(default=None, init=False)
    _helpers_lines: dict[SearchThread, Line] = field(default_factory=dict, init=False)
    _planning_seconds: float = field(init=False)  # the soft limit is for searching alone
    _pieces: int = field(init=False)
    _draw_score: int = field(init=False)  # as reported

    def __post_init__(self) -> None:
        self._planning_seconds = (
            self.control.elapsed if self.plan.ranking or self.plan.prober else 0
        )
        self.table.start_search()
        nodes = self.limits.nodes and max(self.limits.nodes // len(self.threads), 1)
        for thread in self.threads:
            thread.allow(nodes)
            thread.prepare(
                self.board, self.table, PLAYING, None, self.plan.contempt, self.plan.prober
            )
        self._pieces = chess.popcount(self.board.occupied)
        self._draw_score = reported_score(self.threads[0].draw_score, self._pieces)

    def lead(self) -> Sequence[Line]:
        """Deepens until a limit is met, and publishes all but the final lines."""
        thread, limits = self.threads[0], self.limits
        max_depth = min(limits.depth or MAX_DEPTH, MAX_DEPTH)
        if limits.mate:
            max_depth = min(max_depth, 2 * limits.mate + p.MATE_GUESS_EXTRA_DEPTH)
        lines: list[Line] = []
        report_bound = self._publish_bound if self.report else None
        for found in deepen(thread, self.plan.moves, max_depth, self.plan.multipv, report_bound):
            chosen = self._choose(found)
            if self.plan.bonuses and lines and thread.is_stopped:
                break  # the bonuses did not get their say at this depth
            lines = chosen
            if self._is_enough(found[0]):
                return lines
            is_guess_spent = limits.mate and thread.nodes > p.MATE_GUESS_NODES
            if lines[0].depth == max_depth or thread.is_stopped or is_guess_spent:
                break
            if self.report:
                self.publish(lines)

        if limits.mate and not thread.is_stopped:  # pruning may have hidden it
            thread.prepare(self.board, self.table, PROVING)
            longest = min(limits.mate, (max_depth + 1) // 2)
            if mate := prove_mate(thread, self.plan.moves, longest):
                return [mate]
        return lines or [search_in_python(self.board, self.plan.moves)]

    def assist(self, thread: SearchThread) -> None:
        """Lazy SMP: other threads search the same tree, and help by filling the shared table."""
        for lines in deepen(thread, self.plan.moves, MAX_DEPTH):
            self._helpers_lines[thread] = lines[0]

    def conclude(self, lines: Sequence[Line]) -> Line:
        """Once all threads have ended. They vote, unless only the leader's lines are as asked."""
        wants_leader = self.limits.depth or self.limits.mate or self.plan.bonuses or len(lines) > 1
        if self._helpers_lines and not wants_leader:
            lines = [elect([*lines, *self._helpers_lines.values()])]
        return self.publish(lines)

    def publish(self, lines: Sequence[Line]) -> Line:
        """Completes and reports the lines, and returns the best."""
        nodes = sum(thread.nodes for thread in self.threads)
        seconds, hashfull = self.control.elapsed, self.table.per_mille_full()
        tbhits = sum(thread.tablebase_hits for thread in self.threads)
        totals: dict[str, Any] = {
            "nodes": nodes,
            "seconds": seconds,
            "hashfull": hashfull,
            "tbhits": tbhits,
            "draw_score": self._draw_score,
        }
        lines = [
            replace(line, score=reported_score(line.score, self._pieces), rank=rank, **totals)
            for rank, line in enumerate(lines, 1)
        ]
        if self.plan.ranking:
            lines = self.plan.ranking.correct(lines)
            lines = [replace(line, rank=rank) for rank, line in enumerate(lines, 1)]
        if self.report:
            for line in lines:
                self.report(line)
        return lines[0]

    def publish_current_move(self) -> None:
        if self.watch and self.control.elapsed > QUIET_SECONDS:
            current = self.threads[0].current_move
            if current and current != self._current_move:
                self._current_move = current
                self.watch(current)

    def _publish_bound(self, line: Line) -> None:
        if self.plan.multipv == 1 and self.control.elapsed > QUIET_SECONDS:
            self.publish([line])

    def _choose(self, lines: list[Line]) -> list[Line]:
        """Puts the line to be played first."""
        if not self.plan.bonuses:
            return lines
        choice = pick_best(self.threads[0], lines[0], self.plan.bonuses)
        return [choice, *(line for line in lines if line.move != choice.move)][: len(lines)]

    def _is_enough(self, best: Line) -> bool:
        if self.limits.mate and 0 < (best.mate or 0) <= self.limits.mate:
            return True
        if self.plan.skill and self.plan.skill.is_content(best, self.threads[0].nodes):
            return True
        if self.limits.clock is None:
            return False
        soft_limit = self.time.soft_limit(best, self.threads[0].effort(best.pv[0]))
        if len(self.plan.moves) == 1 and best.depth >= FORCED_MOVE_DEPTH:
            soft_limit = 0
        searched = self.control.elapsed - self._planning_seconds
        return searched > soft_limit and not self.control.pondering


def deepen(
    thread: SearchThread,
    moves: Sequence[chess.Move],
    max_depth: int,
    multipv: int = 1,
    report_bound: Report | None = None,
) -> Iterator[list[Line]]:
    """Yields the best lines after each depth, and after an unfinished one that found a move."""
    lines: list[Line] = []
    thread.offer(moves)
    for depth in range(1, max_depth + 1):
        found: list[Line] = []
        for _, previous in zip_longest(range(min(multipv, len(moves))), lines):
            if multipv > 1:
                thread.offer(set(moves) - {line.pv[0] for line in found})
            line = aspirate(thread, depth, previous, report_bound)
            if not line.pv:
                break
            found.append(line)
        if not found or (thread.is_stopped and multipv > 1 and lines):
            return
        lines = sorted(found, key=lambda line: -line.score)
        yield lines
        if thread.is_stopped:
            return


def aspirate(
    thread: SearchThread, depth: int, previous: Line | None, report_bound: Report | None
) -> Line:
    """Bets that the score will stay near the last one, as a narrow window cuts more."""
    alpha, beta, width = -INFINITY, INFINITY, p.ASPIRATION_WINDOW
    if previous and depth >= p.ASPIRATION_MIN_DEPTH:
        width += previous.score**2 // p.ASPIRATION_SQUARED_SCORE_PER_CENTIPAWN
        alpha, beta = max(previous.score - width, alpha), min(previous.score + width, beta)
    first, reduction = previous.move if previous else None, 0
    failed_high: Line | None = None
    while True:
        line = thread.search_root(depth - reduction, alpha, beta, first)
        if reduction:
            line = replace(line, depth=depth)
        if thread.is_stopped:
            if is_loss(line.score):  # a move that it did not get to may hold out longer
                line = replace(line, bound="lowerbound")
            return line if line.pv else failed_high or line
        is_low = line.score <= alpha
        if is_low:
            alpha, beta, reduction = max(line.score - width, -INFINITY), (alpha + beta) // 2, 0
            failed_high = None
        elif line.score >= beta:
            beta, first = min(line.score + width, INFINITY), line.move
            if line.mate is None:  # a shallower search will do to confirm good news
                reduction = min(reduction + 1, p.ASPIRATION_MAX_REDUCTION, depth - 1)
            if not previous or line.move != previous.move:
                failed_high = replace(line, bound="lowerbound")
        else:
            return line
        if report_bound and previous:
            report_bound(
                replace(
                    line, bound="upperbound" if is_low else "lowerbound", pv=line.pv or previous.pv
                )
            )
        width = int(width * p.ASPIRATION_GROWTH)


def prove_mate(thread: SearchThread, moves: Sequence[chess.Move], max_moves: int) -> Line | None:
    """The shortest mate, by an exact search whose window admits nothing else."""
    thread.offer(moves)
    for plies in range(1, 2 * max_moves, 2):
        line = thread.search_root(plies, MATE - plies - 1, INFINITY, None)
        if line.pv or thread.is_stopped:
            return line if line.pv else None
    return None
