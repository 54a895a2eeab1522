"""Tunes the search's parameters by games, and writes the result into engine/parameters.py.

The same command resumes a stopped run.
"""

import argparse
import json
import math
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from time import perf_counter

import numpy as np
from matplotlib.figure import Figure

from secateur.cli import arguments
from secateur.cli.batch.parallel import spread
from secateur.engine import parameters, tuning
from secateur.engine.driver.limits import Limits
from training.openings import read_openings
from training.spsa import Spsa
from training.tuning_games import Pairing, Referee

SOURCE = Path(parameters.__file__)
STATE, PLOT = "state.json", "parameters.svg"
REPORT_SECONDS = 60
INCREMENT = 0.01  # of the clock
PLOT_COLUMNS = 4


def resumed(path: Path, fresh: Spsa) -> Spsa:
    if not path.exists():
        return fresh
    try:
        saved = Spsa(**json.loads(path.read_bytes()))
    except TypeError, ValueError:
        raise ValueError(f"{path} is damaged") from None
    if (saved.pairs, saved.declared, saved.limits) != (fresh.pairs, fresh.declared, fresh.limits):
        raise ValueError(f"{path} began with other parameters or options: choose another --run")
    if saved.is_written:
        raise ValueError(f"{path} is of a finished run: choose another --run")
    return saved


def save(spsa: Spsa, folder: Path) -> None:
    partial = folder / "partial"
    partial.write_text(json.dumps(asdict(spsa)), "utf-8")
    partial.replace(folder / STATE)


def plot(spsa: Spsa) -> Figure:
    rows = math.ceil(len(spsa.values) / PLOT_COLUMNS)
    figure = Figure((4 * PLOT_COLUMNS, 2 * rows))
    figure.subplots_adjust(0.05, 0.2 / rows, 0.98, 1 - 0.2 / rows, hspace=0.5)
    pairs, *columns = np.reshape(spsa.history, (-1, 1 + len(spsa.values))).T
    for index, (name, values) in enumerate(zip(spsa.values, columns, strict=True), 1):
        figure.add_subplot(rows, PLOT_COLUMNS, index, title=name).plot(2 * pairs, values)
    return figure


def tune(options: argparse.Namespace) -> None:
    timed = Limits(clock=options.time, increment=INCREMENT * options.time)
    limits = Limits(nodes=options.nodes) if options.nodes else timed
    fresh = Spsa.of_source(SOURCE.read_text("utf-8"), math.ceil(options.games / 2), repr(limits))
    spsa, openings = resumed(options.run / STATE, fresh), read_openings(options.openings)
    options.run.mkdir(parents=True, exist_ok=True)

    def pairings() -> Iterator[Pairing]:
        for pair in range(spsa.played, spsa.pairs):
            yield Pairing(pair, Random(-pair).choice(openings), limits, spsa.rivals(pair))

    print(f"Tuning {len(spsa.values)} parameters, from game {2 * spsa.played}", flush=True)
    os.environ[tuning.VARIABLE] = "1"  # for the workers that we start
    reported = perf_counter()
    for number, lead in spread(Referee, pairings(), options.jobs, options.scheduler):
        if number != spsa.played:
            continue  # Ctrl-C has left a gap
        spsa.learn(lead)
        save(spsa, options.run)
        if perf_counter() - reported > REPORT_SECONDS or spsa.played == spsa.pairs:
            plot(spsa).savefig(options.run / PLOT)
            print(f"{2 * spsa.played} of {2 * spsa.pairs} games", flush=True)
            reported = perf_counter()

    SOURCE.write_text(spsa.written_into(SOURCE.read_text("utf-8")), "utf-8", newline="\n")
    spsa.is_written = True
    save(spsa, options.run)
    for name, value in spsa.values.items():
        print(f"{name:40} {spsa.declared[name][0]:6} -> {round(value):6}")
    print(f"Written into {SOURCE}. Only a match can show that they are better.")


def main(words: Sequence[str] | None = None) -> None:
    formatter = argparse.ArgumentDefaultsHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    add, count = parser.add_argument, arguments.up_to(arguments.MAX_COUNT)
    add("openings", type=Path, nargs="+", help="EPD files of positions to start from")
    add("--games", type=count, default=30_000, help="over all restarts")
    add("--time", type=arguments.seconds, default=1.0, help="seconds a game, plus 1%% a move")
    add("--nodes", type=count, help="for each move, in place of a clock")
    add("--run", type=Path, default=Path("runs/tuning"), help="the folder for this run's files")
    add("--jobs", type=arguments.up_to(arguments.MAX_JOBS), help="games at once, if not one a core")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    try:
        tune(parser.parse_args(words))
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("stopped: the same command resumes")


if __name__ == "__main__":
    main()
