"""Runs a subcommand, or with none the UCI loop. Only what is chosen gets imported."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from secateur import __version__, process
from secateur.cli.status import Status, is_closed_pipe, tell, with_remedy

COMMANDS = {
    "analyse": ("analyse.command", "show the best lines of a position, or of each in a file"),
    "annotate": ("annotate.command", "mark the mistakes in the games of a PGN file"),
    "bench": ("bench", "search a fixed list of positions, and print the node count and the rate"),
    "explain": ("explain.command", "show what alpha-beta saves over minimax, and draw its tree"),
    "perft": ("perft.command", "count move paths, to check our move generator or another engine's"),
    "play": ("play.command", "play a game in the terminal"),
    "setup": (
        "setup",
        "get the engine ready, and print what a GUI or lichess-bot needs to find it",
    ),
    "solve": ("solve.command", "run tactic tests and Lichess puzzles"),
}
ALIASES = {"analyze": "analyse", "help": "--help"}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see `{self.prog} --help`)")


def run_command(arguments: Sequence[str]) -> Status:
    parser = Parser(
        prog="secateur",
        description="A chess engine. With no command it speaks UCI on standard input and output.",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action="version", version=f"Secateur {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name == arguments[0]:
            module = import_module(f"secateur.cli.{module_name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    parsed = parser.parse_args(arguments)
    return Status(parsed.run(parsed))


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments:
        from secateur import uci

        uci.main()
        return Status.OK

    process.before_importing_numpy()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the code page
    try:
        status = run_command([ALIASES.get(arguments[0], arguments[0]), *arguments[1:]])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except ImportError as error:
        tell(with_remedy(error))
        return Status.BAD_INPUT
    except (ValueError, OSError, argparse.ArgumentTypeError) as error:
        if is_closed_pipe(error):
            # The reader has gone, as `head` does. Without this, the flush at exit would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return Status.FAILED
        tell(error)
        return Status.BAD_INPUT
    return status
