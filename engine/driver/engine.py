"""The driver, which the UCI loop, the subcommands and the Python API share."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from threading import Barrier
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from secateur.engine.cache.build import load_machine_code
from secateur.engine.driver.book import Book
from secateur.engine.driver.control import Control, Tick
from secateur.engine.driver.iterative_deepening import PLAYING, IterativeDeepening
from secateur.engine.driver.limits import (
    MAX_PERFT_DEPTH,
    Limits,
    Line,
    Mode,
    Report,
    Visit,
    Watch,
    game_over_line,
)
from secateur.engine.driver.options import MAX_THREADS, Options
from secateur.engine.driver.root_plan import plan_root
from secateur.engine.driver.search_thread import SearchThread
from secateur.engine.driver.tablebases import Tablebases
from secateur.engine.driver.time_manager import TimeManager
from secateur.engine.nnue.netfile import DEFAULT_NETWORK, read_network
from secateur.engine.scores import INFINITY
from secateur.engine.transposition import TranspositionTable

DEFAULT_OPTIONS = Options()


def _sources_of_scores(options: Options) -> tuple[str, ...]:
    return options.evaluator, options.eval_file, options.syzygy_path


class Driver:
    """For one caller at a time. Compiled code runs on threads of its own, so Ctrl-C works."""

    def __init__(
        self, options: Options = DEFAULT_OPTIONS, warn: Callable[[str], None] = warnings.warn
    ) -> None:
        load_machine_code(warn)
        self.options, self._warn = options, warn
        self.random = Random()  # our own, so that a host's seeded sequence is left alone
        self._table = TranspositionTable(options.hash_megabytes)
        self._network = read_network(options.eval_file or DEFAULT_NETWORK)
        self._book = Book(options.book_file)
        self._tablebases = Tablebases(options.syzygy_path, warn)
        self._threads: list[SearchThread] = []
        self._pool = ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="search")
        self.configure(options)

    def configure(self, options: Options) -> None:
        """Raises ValueError, and changes nothing, if a setting cannot be had."""
        before = self.options
        network, book, tablebases = self._network, self._book, self._tablebases
        if options.eval_file != before.eval_file:
            network = read_network(options.eval_file or DEFAULT_NETWORK)
        if options.book_file != before.book_file:
            book = Book(options.book_file)
        if options.syzygy_path != before.syzygy_path:
            tablebases = Tablebases(options.syzygy_path, self._warn)
        threads = self._threads[: options.threads]
        if len(threads) < options.threads:
            threads += self._start_threads(options.threads)
        if options.hash_megabytes != before.hash_megabytes:
            self._resize_table(options.hash_megabytes)

        self.options, self._threads = options, threads
        self._network, self._book, self._tablebases = network, book, tablebases
        if _sources_of_scores(options) != _sources_of_scores(before):
            self.new_game()  # the old scores would mislead
        for thread in threads:
            thread.configure(
                network if options.evaluator == "network" else None,
                python_generates=options.move_generator == "python-chess",
            )

    def _resize_table(self, megabytes: int) -> None:
        """Frees the old table first, as there may be no room for both."""
        try:
            self._table = TranspositionTable(1)
            self._table = TranspositionTable(megabytes)
        except ValueError:
            with suppress(ValueError):
                self._table = TranspositionTable(self.options.hash_megabytes)
            raise ValueError(f"there is no memory for a Hash of {megabytes} MB") from None

    def _start_threads(self, count: int) -> list[SearchThread]:
        """The threads that we lack. Starting threads is slow, so they all meet once now."""
        meeting = Barrier(count)
        try:
            started = [SearchThread() for _ in range(count - len(self._threads))]
            wait([self._pool.submit(meeting.wait) for _ in range(count)])
        except RuntimeError, MemoryError:
            meeting.abort()
            raise ValueError(f"the system has no room for {count} Threads") from None
        return started

    def new_game(self) -> None:
        self._table.clear()
        for thread in self._threads:
            thread.forget()

    def search(
        self,
        board: chess.Board,
        limits: Limits,
        report: Report | None = None,
        control: Control | None = None,
        watch: Watch | None = None,
    ) -> Line:
        """Reports each iteration's lines. The last report is always of the line returned."""
        control = control or Control()
        time = TimeManager(limits, self.options.move_overhead / 1000)

        def is_late(share: float) -> bool:
            return control.stopped or control.elapsed > share * time.hard_limit

        plan = plan_root(
            board, limits, self.options, self._book, self._tablebases, is_late, self.random
        )
        leader, *helpers = threads = self._threads[: plan.threads]
        deepening = IterativeDeepening(
            board=board,
            plan=plan,
            limits=limits,
            time=time,
            control=control,
            threads=threads,
            table=self._table,
            report=report,
            watch=watch,
        )
        if not plan.moves:
            return deepening.publish([game_over_line(board)])
        if plan.book_move:
            return deepening.publish([Line((plan.book_move,), leader.evaluation)])
        assists = [partial(deepening.assist, helper) for helper in helpers]
        tick = deepening.publish_current_move
        return deepening.conclude(
            self._run(deepening.lead, control, time.hard_limit, assists, tick)
        )

    def alpha_beta(
        self,
        board: chess.Board,
        depth: int,
        mode: Mode,
        trace: Callable[[Visit], None] | None = None,
    ) -> Line:
        """A single pass with an open window, from a blank memory."""
        self.new_game()
        control, thread = Control(), self._prepare(board, mode, trace)
        thread.offer(board.legal_moves)
        line = self._run(partial(thread.search_root, depth, -INFINITY, INFINITY, None), control)
        return replace(line, nodes=thread.nodes, seconds=control.elapsed)

    def perft(
        self, board: chess.Board, depth: int, control: Control | None = None
    ) -> dict[chess.Move, int]:
        """The count for each root move. After a stop, only for those that were finished."""
        if not 1 <= depth <= MAX_PERFT_DEPTH:
            raise ValueError(f"perft takes a depth from 1 to {MAX_PERFT_DEPTH}, not {depth}")
        thread = self._prepare(board, PLAYING)

        def count() -> dict[chess.Move, int]:
            counts = {}
            for move in board.legal_moves:
                lines = thread.perft(move, depth)
                if thread.is_stopped:
                    break
                counts[move] = lines
            return counts

        return self._run(count, control or Control())

    def evaluate(self, board: chess.Board) -> int:
        """The static evaluation, for the side to move."""
        return self._prepare(board, PLAYING).evaluation

    def evaluate_all(self, boards: Iterable[chess.Board]) -> NDArray[np.int32]:
        """As `evaluate`, but checks each board, and is far quicker for many."""
        return self._threads[0].evaluate_all(boards)

    def close(self) -> None:
        self._pool.shutdown()

    def _prepare(
        self, board: chess.Board, mode: Mode, trace: Callable[[Visit], None] | None = None
    ) -> SearchThread:
        thread = self._threads[0]
        thread.allow(None)
        thread.prepare(board, self._table, mode, trace)
        return thread

    def _run[Result](
        self,
        job: Callable[[], Result],
        control: Control,
        seconds: float = math.inf,
        helpers: Sequence[Callable[[], object]] = (),
        tick: Tick | None = None,
    ) -> Result:
        """Runs the jobs until the first is done, its time is up, or it is stopped."""
        running: list[Future[Any]] = []
        try:
            running.append(main := self._pool.submit(job))
            running.extend(map(self._pool.submit, helpers))
            control.wait_for(main, seconds, tick)
        finally:
            for thread in self._threads:
                thread.halt()
            wait(running)
        for other in running[1:]:
            other.result()
        return main.result()
