"""Streams the games of PGN files through the engines, and hands them back in order."""

from argparse import Namespace
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import chess.pgn
from chess.engine import Limit

from secateur.cli.annotate.reading import GameText, parse_game, split_games
from secateur.cli.annotate.stretches import Evaluation, Stretch, cut, search_stretch
from secateur.cli.batch.analysts import map_on_engines
from secateur.cli.batch.run import name_file
from secateur.epd import BOARD
from secateur.text import text_lines


@dataclass
class Entry:
    """A game that can be annotated, or else some text to pass on and perhaps a complaint."""

    text: GameText
    number: int = 0
    game: chess.pgn.Game | None = None
    problem: str = ""
    evaluations: list[Evaluation | None] = field(default_factory=list)
    seconds: float = 0.0


def read_entries(paths: Sequence[Path], encoding: str | None) -> Iterator[Entry]:
    """Games are numbered through all the files, as they will stand in the output."""
    number = 0
    for path in paths:
        number_before = number
        try:
            for text in split_games(text_lines(path, encoding)):
                if text.is_game:
                    number += 1
                    yield read_entry(path, number, text)
                elif number > number_before:
                    yield Entry(text)
                elif any(map(BOARD.search, text.notes)):
                    raise ValueError("it holds positions, not PGN: give it to `secateur analyse`")
            if number == number_before:
                raise ValueError("the file holds no game")
        except ValueError as error:
            yield Entry(GameText(0), problem=f"{name_file(path)}: {error}")


def read_entry(path: Path, number: int, text: GameText) -> Entry:
    try:
        return Entry(text, number, parse_game(text))
    except ValueError as error:
        place = f"{name_file(path)}:{text.line}"
        return Entry(text, number, problem=f"{place}: game {number} is left as it was: {error}")


def search_entries(entries: Iterator[Entry], limit: Limit, args: Namespace) -> Generator[Entry]:
    waiting: deque[tuple[int, Entry]] = deque()

    def stretches() -> Iterator[Stretch]:
        for index, entry in enumerate(entries):
            waiting.append((index, entry))
            yield from cut(entry.game, index)

    results = map_on_engines(partial(search_stretch, limit=limit), stretches(), args)
    with closing(results):
        for searched in results:
            index, entry = waiting[0]
            if (searched.game, searched.first) != (index, max(len(entry.evaluations) - 1, 0)):
                continue  # Ctrl-C has left a gap
            # Of two searches of a position, the later stretch's has seen how the game went on.
            entry.evaluations[searched.first :] = searched.evaluations
            entry.seconds += searched.seconds
            if searched.is_last:
                yield waiting.popleft()[1]
