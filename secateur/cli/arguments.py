"""The kinds of argument, and the options, that several subcommands take."""

from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

import chess

from secateur.engine.board.fen import read_fen
from secateur.engine.driver.limits import MAX_DEPTH
from secateur.epd import split_epd
from secateur.text import STANDARD_INPUT

if TYPE_CHECKING:
    from argparse import _ActionsContainer

MAX_COUNT = 10**18
MAX_JOBS = 1024
MAX_SECONDS = 10**6


def up_to(highest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        value = int(text)
        if not 1 <= value <= highest:
            raise ArgumentTypeError(f"{text} is not between 1 and {highest:,}")
        return value

    return whole_number


def seconds(text: str) -> float:
    value = float(text)
    if not 0.001 <= value <= MAX_SECONDS:
        raise ArgumentTypeError(f"{text} is not between 0.001 and {MAX_SECONDS:,} seconds")
    return value


def existing_file(text: str) -> Path:
    path = Path(text)
    if path != STANDARD_INPUT and (path.is_dir() or not path.exists()):
        raise ArgumentTypeError(f"{text} {'is a folder' if path.is_dir() else 'does not exist'}")
    return path


def find_files(names: Iterable[str]) -> list[Path]:
    """Expands `*.epd`, which the shells of Windows leave to the program."""
    paths: list[Path] = []
    for name in names:
        is_pattern = "*" in name or "?" in name
        matches = sorted(glob(name.replace("[", "[[]"))) if is_pattern else []  # noqa: PTH207
        paths += map(existing_file, matches or [name])
    return paths


class Files(Action):
    def __call__(self, _: ArgumentParser, args: Namespace, names: Any, __: object = None) -> None:
        try:
            setattr(args, self.dest, find_files(names))
        except ArgumentTypeError as error:
            raise ArgumentError(self, str(error)) from None


def encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"there is no encoding named {name!r}") from None
    return name


def read_position(text: str) -> tuple[chess.Board, dict[str, str]]:
    """A FEN, or a line of EPD with its fields."""
    fen, fields = split_epd(text) if ";" in text else (text, {})
    return read_fen(fen), fields


def setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip() and text.isprintable()):
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()


def add_depth(parser: ArgumentParser, most: int, meaning: str, default: int | None = None) -> None:
    parser.add_argument("--depth", type=up_to(most), default=default, metavar="N", help=meaning)


def add_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--option",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a UCI option, such as Hash=64; may be repeated",
    )


def add_json(parser: _ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def add_limits(parser: ArgumentParser, unit: str, default: str) -> None:
    parser.add_argument(
        "--time",
        type=seconds,
        metavar="SECONDS",
        help=f"time for each {unit} (default with no other limit: {default})",
    )
    add_depth(parser, MAX_DEPTH, f"plies for each {unit}")
    parser.add_argument(
        "--nodes",
        type=up_to(MAX_COUNT),
        metavar="N",
        help=f"nodes for each {unit}, which gives the same results every time",
    )


def search_seconds(args: Namespace, default: float) -> float | None:
    seconds: float | None = args.time
    return seconds or (None if args.depth or args.nodes else default)


def add_batch_arguments(parser: ArgumentParser) -> None:
    """For each command that shares out the contents of files."""
    add_option(parser)
    parser.add_argument(
        "--encoding",
        type=encoding,
        metavar="NAME",
        help="of files that are not in UTF-8, UTF-16 or Latin-1, such as cp1251",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=up_to(MAX_JOBS), metavar="N", help="processes (default: one for each core)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_suite_arguments(parser: ArgumentParser) -> None:
    """What `perft` and `solve` have in common."""
    parser.add_argument(
        "files",
        action=Files,
        nargs="*",
        metavar="FILE",
        help="suites, or - for standard input (default: our own)",
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=30.0,
        metavar="SECONDS",
        help="how long to wait for each answer of an --engine (default: %(default)g)",
    )
    add_batch_arguments(parser)
    add_json(parser)
