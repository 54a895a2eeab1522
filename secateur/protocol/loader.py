"""The engine as a client meets it: there at once, though its code may still be compiling."""

import importlib
import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import fields, replace
from threading import Thread
from time import perf_counter
from typing import TYPE_CHECKING

import chess

from secateur import process
from secateur.engine.driver.control import Control
from secateur.engine.driver.fallback import search_in_python
from secateur.engine.driver.limits import Limits, Line, Report, Watch
from secateur.engine.driver.options import Options
from secateur.engine.driver.scale import reported_score
from secateur.engine.driver.time_manager import TimeManager

if TYPE_CHECKING:
    from secateur.engine.driver.engine import Driver

FALLBACK_MARGIN = 0.02  # seconds that a move in plain Python may take however late it is
FALLBACK_RESERVE = 3.0  # so a long game of such moves needs this much of the clock
MAX_FALLBACK_SECONDS = 0.5
# Waiting for the compile leaves this much of the clock for the rest of the game.
KEPT_SECONDS = 10.0
KEPT_SHARE = 0.25


class Loader:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self.options = Options()  # as asked for; `apply_options` passes them on
        self.loaded: Future[Driver] = Future()
        self.import_seconds = 0.0
        self._tell = tell

    def start_loading(self) -> None:
        """Call with no read of stdin pending: on Windows, importing NumPy would hang on it."""
        start = perf_counter()
        module = importlib.import_module("secateur.engine.driver.engine")
        self.import_seconds = perf_counter() - start

        def load() -> None:
            try:
                driver = module.Driver(warn=self._tell)
                process.after_loading_engine()
                self.loaded.set_result(driver)
            except Exception as error:
                self._tell(str(error))
                self.loaded.set_exception(error)

        Thread(target=load, name="load", daemon=True).start()

    def apply_options(self, on_clock: bool = False) -> None:
        """One at a time, so that a setting that cannot be had costs no other."""
        if not self._is_working() or self.loaded.result().options == self.options:
            return
        driver = self.loaded.result()
        for option in fields(Options):
            if on_clock and option.name == "hash_megabytes":
                continue  # touching a large table takes long enough to lose a game
            wanted = replace(driver.options, **{option.name: getattr(self.options, option.name)})
            try:
                if wanted != driver.options:
                    driver.configure(wanted)
            except ValueError as error:
                self._tell(str(error))
                kept = getattr(driver.options, option.name)
                self.options = replace(self.options, **{option.name: kept})

    def wait(self, control: Control, seconds: float = math.inf) -> Driver | None:
        """None if the wait was stopped or ran out."""
        control.wait_for(self.loaded, seconds)
        if not self.loaded.done():
            return None
        self.apply_options()
        return self.loaded.result()

    def new_game(self) -> None:
        if self._is_working():
            self.loaded.result().new_game()

    def best_line(
        self, board: chess.Board, limits: Limits, report: Report, control: Control, watch: Watch
    ) -> Line:
        if not self._is_working():
            wait, search = plan_first_move(limits, self.options.move_overhead / 1000)
            control.wait_for(self.loaded, wait)
            if not self._is_working():
                return self._search_without_engine(board, limits, report, control, wait, search)
            limits = _restart_clock(limits, control)
        self.apply_options(on_clock=limits.is_timed)
        if not limits.is_timed:
            control.started = perf_counter()
        return self.loaded.result().search(board, limits, report, control, watch)

    def _is_working(self) -> bool:
        return self.loaded.done() and not self.loaded.exception()

    def _search_without_engine(
        self,
        board: chess.Board,
        limits: Limits,
        report: Report,
        control: Control,
        waited: float,
        seconds: float,
    ) -> Line:
        error = self.loaded.exception() if self.loaded.done() else None
        cause = error or "the search is not compiled or loaded yet"
        self._tell(f"this move is from a short search in plain Python: {cause}")
        deadline = min(perf_counter(), control.on_clock_since + waited) + seconds
        moves = limits.root_moves or list(board.legal_moves)
        line = search_in_python(board, moves, lambda: control.stopped or perf_counter() > deadline)
        score = reported_score(line.score, chess.popcount(board.occupied))
        line = replace(line, score=score, seconds=control.elapsed)
        report(line)
        return line


def plan_first_move(limits: Limits, overhead: float) -> tuple[float, float]:
    """The seconds to wait for the engine, and then to search without it.

    Its moves are so much better that they are worth most of the clock.
    """
    clock = None if limits.clock is None else limits.clock - FALLBACK_RESERVE
    time = TimeManager(replace(limits, clock=clock), overhead)
    usual = max(min(time.budget, time.hard_limit) - FALLBACK_MARGIN, 0)
    search = min(usual / 2, MAX_FALLBACK_SECONDS)
    spare = 0.0
    if limits.clock is not None and limits.movetime is None:
        spare = limits.clock - overhead - max(KEPT_SECONDS, KEPT_SHARE * limits.clock)
    return max(usual, spare) - search, search


def _restart_clock(limits: Limits, control: Control) -> Limits:
    """After a wait, the search plans with the time that is left."""
    control.started = now = perf_counter()
    if control.pondering:
        return limits
    waited, control.on_clock_since = now - control.on_clock_since, now
    clock, movetime = (
        None if seconds is None else seconds - waited for seconds in (limits.clock, limits.movetime)
    )
    return replace(limits, clock=clock, movetime=movetime)
