"""Marks the mistakes in games, and writes them back with evaluations and better lines.

  secateur annotate games.pgn                       writes games-annotated.pgn
  secateur annotate games.pgn --html games.html     and a page with graphs and boards
  secateur annotate games.pgn.zst --nodes 20000 > annotated.pgn

A move gets ?!, ? or ?? when it loses 5, 10 or 15 points of its player's winning chances.
Exit status: 0 all is well, 2 bad input or a game that was left as it was, 130 Ctrl-C.
"""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TextIO

from chess.engine import Limit

from secateur.cli import arguments
from secateur.cli.annotate.destinations import (
    STANDARD_OUTPUT,
    check_outputs,
    default_output,
    open_output,
)
from secateur.cli.annotate.games import Entry, read_entries, search_entries
from secateur.cli.annotate.page import Page
from secateur.cli.annotate.review import review_game
from secateur.cli.annotate.summary import Summary
from secateur.cli.annotate.writing import annotated_pgn, unchanged_pgn
from secateur.cli.batch.run import count_lines_of
from secateur.cli.status import Status, tell
from secateur.cli.terminal import progress_bar

DEFAULT_NODES = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        action=arguments.Files,
        nargs="+",
        metavar="FILE",
        help="PGN, or - for standard input",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="for the games (default: NAME-annotated.pgn, or standard output if it is redirected)",
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write this web page")
    arguments.add_limits(parser, "position", f"--nodes {DEFAULT_NODES}")
    arguments.add_batch_arguments(parser)


def run(args: Namespace) -> Status:
    output = args.output or default_output(args.files[0])
    outputs = [output, *([args.html] if args.html else [])]
    check_outputs(args.files, outputs)
    nodes = args.nodes or (None if args.time or args.depth else DEFAULT_NODES)
    limit = Limit(time=args.time, depth=args.depth, nodes=nodes)

    def count_lines() -> int | None:
        return sum(count_lines_of(args.files)) or None

    with ExitStack() as stack:
        advance = stack.enter_context(progress_bar("Annotating", count_lines))
        entries = search_entries(read_entries(args.files, args.encoding), limit, args)
        opening = []
        for entry in stack.enter_context(closing(entries)):
            opening.append(entry)
            if entry.text.is_game:
                break
        else:
            for entry in opening:
                tell(entry.problem)
            return Status.BAD_INPUT
        # Only now, so that a run that cannot start replaces nothing.
        pgn, *html = (stack.enter_context(open_output(path)) for path in outputs)
        page = Page(html[0], args.files[0].name) if html else None
        report = Report(pgn, page, Summary(to_stderr=STANDARD_OUTPUT in outputs))
        lines = 0
        try:
            for entry in chain(opening, entries):
                report.add(entry)
                advance(lines := lines + len(entry.text.lines))
        except KeyboardInterrupt:
            tell("interrupted: the output ends with the last game that was finished")
            report.status = Status.INTERRUPTED

    report.summary.finish(report.search_seconds)
    report.summary.show(*(f"Wrote {path}" for path in outputs if path != STANDARD_OUTPUT))
    return report.status


class Report:
    def __init__(self, pgn: TextIO, page: Page | None, summary: Summary) -> None:
        self.pgn, self.page, self.summary = pgn, page, summary
        self.status = Status.OK
        self.search_seconds = 0.0

    def add(self, entry: Entry) -> None:
        if entry.problem:
            self.status = Status.BAD_INPUT
            tell(entry.problem)
            if self.page:
                self.page.note(entry.problem)
        elif entry.game and not entry.game.variations:
            self.summary.show(f"Game {entry.number:,} has no moves to annotate.", "")
        if not (entry.game and entry.evaluations):
            self.pgn.write(unchanged_pgn(entry.text))
            return
        review = review_game(entry.game, entry.evaluations)
        self.pgn.write(annotated_pgn(entry.text, review))
        self.pgn.flush()
        self.search_seconds += entry.seconds
        self.summary.add(entry.number, review)
        if self.page:
            self.page.add(entry.number, review)
