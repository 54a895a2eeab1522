"""Secateur itself, with the same methods as an `ExternalEngine`."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import fields
from typing import TYPE_CHECKING

import chess

from secateur import process
from secateur.cli.status import tell
from secateur.engine.cache import store
from secateur.engine.driver.control import Control
from secateur.engine.driver.limits import Limits, Line
from secateur.engine.driver.options import Options
from secateur.perft.runner import Division

if TYPE_CHECKING:
    from secateur import Engine
    from secateur.engine.driver.engine import Driver


def read_options(settings: Sequence[tuple[str, str]]) -> Options:
    options = Options(move_overhead=0)  # no client stands between us and the clock
    for name, value in settings:
        options = options.with_option(name, value)
    return options


def announce_compile() -> None:
    if not store.is_warm():
        tell("compiling the engine, which takes about 20 seconds and happens once")


def load_engine(options: Options) -> Driver:
    from secateur.engine.driver.engine import (
        Driver,  # slow, and needless in a process that only hands out work
    )

    driver = Driver(options)
    process.after_loading_engine()
    return driver


def start_engine(settings: Sequence[tuple[str, str]] = ()) -> Driver:
    options = read_options(settings)
    announce_compile()
    return load_engine(options)


def open_engine(settings: Sequence[tuple[str, str]]) -> Engine:
    from secateur import Engine

    engine = Engine({"Move Overhead": 0, **dict(settings)})
    process.after_loading_engine()
    return engine


class BuiltinEngine:
    name = "Secateur"
    plays_chess960 = True

    def __init__(self, settings: Sequence[tuple[str, str]] = ()) -> None:
        self.driver = load_engine(read_options(settings))
        self.control = Control()

    @staticmethod
    def has_option(name: str) -> bool:
        return any(option.metadata["name"].lower() == name.lower() for option in fields(Options))

    def close(self) -> None:
        self.control.stop()

    def new_game(self) -> None:
        self.driver.new_game()

    def search(self, board: chess.Board, limits: Limits, report: Callable[[Line], None]) -> Line:
        def report_best(line: Line) -> None:
            if line.rank == 1:
                report(line)

        return self.driver.search(board, limits, report_best, self.renew_control())

    def divide(self, board: chess.Board, depth: int) -> Division:
        counts = self.driver.perft(board, depth, self.renew_control())
        return [(move.uci(), count) for move, count in counts.items()]

    def renew_control(self) -> Control:
        """Each search needs its own, as its time counts from then. None starts after `close`."""
        if self.control.stopped:
            raise CancelledError
        self.control = Control()
        return self.control
