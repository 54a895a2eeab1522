"""Trains the evaluation network on a teacher's labels. The same command resumes a stopped run."""

import argparse
import math
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np

from secateur.engine.nnue.netfile import read_network
from secateur.engine.nnue.network import MAX_WIDTH, WIDTH_STEP
from training.games import GAMES_FOLDER, read_games
from training.gradient import MAX_BATCH, find_losses
from training.labeller import Labeller
from training.optimiser import Map, Optimiser, random_network
from training.pool import Pool, Records
from training.run_folder import (
    NETWORK,
    PHASES,
    History,
    Report,
    keep_unclipped,
    resume_run,
    save_run,
)
from training.selfplay import add_openings, self_play
from training.teacher_file import load_teacher

FRESH_EXAMPLES = 262_144  # are labelled at a time
VALIDATION_EXAMPLES = 200_000
MOST_STARTS = 4_000_000  # game positions in memory, as a long run plays gigabytes of them
HELD_OUT = 32  # one game in this many is for validation
WARM_UP_STEPS = 200
FINAL_RATE = 0.003  # of the highest
# Between reports, for each thread: at first, and at most. A report changes the network slightly, so
# reports by the clock would make a run depend on the machine's speed.
REPORT_STEPS, REPORT_LABELLINGS = (32, 1024), (1, 16)
# With no games to start from, it first plays quick ones for a share of the run's likely time.
SELF_PLAY_NODES, SELF_PLAY_MINUTES_PER_SAMPLE, LEAST_SELF_PLAY_MINUTES = 100, 5e-9, 0.1


def learning_rate(peak: float, steps: int, finished: float) -> float:
    """Rises while Adam learns the slopes' sizes, then falls steadily."""
    return peak * min(1, (steps + 1) / WARM_UP_STEPS) * max(1 - finished, FINAL_RATE)


def report_periods(period: int, longest: int, threads: int) -> Iterator[int]:
    while True:
        yield period * threads
        period = min(2 * period, longest)


def gather_games(options: argparse.Namespace) -> tuple[Records, Records]:
    """Positions to train from and to validate from. Plays games until it has some of each."""
    share = SELF_PLAY_MINUTES_PER_SAMPLE * options.samples / options.threads
    minutes = max(share, LEAST_SELF_PLAY_MINUTES)
    while True:
        if paths := sorted(options.games.glob("*.npy")):
            samples = read_games(paths, MOST_STARTS)
            held_out = samples["game"] % HELD_OUT == 0
            if held_out.any() and not held_out.all():
                return samples[~held_out], samples[held_out]
        print(f"Playing games to start from, for {minutes:.1f} minutes", flush=True)
        self_play(minutes, SELF_PLAY_NODES, options.threads, options.games, options.openings)


def open_run(options: argparse.Namespace) -> tuple[Optimiser, History]:
    fresh = random_network(options.width, np.random.default_rng(options.seed))
    network = read_network(options.init) if options.init else fresh
    has_excess = network["has_excess"].any()
    optimiser = Optimiser(network, options.threads)
    history = resume_run(options.run, optimiser)
    if has_excess and not history.reports:
        print(f"Training clips the piece weights of {options.init} to bytes")
    return optimiser, history


class Trainer:
    def __init__(
        self, options: argparse.Namespace, optimiser: Optimiser, history: History, run: Map
    ) -> None:
        self.options, self.optimiser, self.history, self.run = options, optimiser, history, run
        self.samples = history.samples
        keep_unclipped(options.run)
        self.pool = Pool(options.pool, options.examples)
        self.random = np.random.default_rng([options.seed, self.optimiser.steps, len(self.pool)])

        print(f"Reading the teacher, {options.stockfish}", flush=True)
        teacher = load_teacher(options.stockfish)
        starts, held_out = gather_games(options)
        print(f"{len(starts):,} game positions, and {len(self.pool):,} examples", flush=True)
        self.labeller = Labeller(teacher, starts, options.threads)
        examiner = Labeller(teacher, held_out)
        self.validation = examiner.make(VALIDATION_EXAMPLES, np.random.default_rng(0))
        options.run.mkdir(parents=True, exist_ok=True)
        # A resumed run has paid for its examples. A new one may find some from earlier runs.
        self.labelled = max(len(self.pool), self.samples / options.reuse)

    def label(self) -> None:
        self.pool.add(self.labeller.make(FRESH_EXAMPLES, self.random, self.run))
        self.labelled += FRESH_EXAMPLES

    def fill_pool(self) -> None:
        """A trained network would learn a small pool by heart, and lose what it knew."""
        samples_left = self.options.samples - self.samples
        wanted = min(self.options.pool, samples_left / self.options.reuse)
        periods = report_periods(*REPORT_LABELLINGS, self.options.threads)
        while (missing := wanted - len(self.pool)) > 0:
            for _ in range(min(next(periods), math.ceil(missing / FRESH_EXAMPLES))):
                self.label()
            self.pool.save()
            print(f"Labelled {min(len(self.pool) / wanted, 1):.0%} of the examples", flush=True)

    def step(self) -> float:
        options = self.options
        rate = learning_rate(options.rate, self.optimiser.steps, self.samples / options.samples)
        self.samples += options.batch
        if self.samples > options.reuse * self.labelled or not self.pool:
            self.label()
        batch = self.random.integers(len(self.pool), size=options.batch)
        return self.optimiser.step(self.pool.examples, batch, rate, self.run)

    def validate(self) -> list[float]:
        """By phase, as strength follows the loss in middlegames, and endings can hide that."""
        losses = np.zeros(len(self.validation))
        find_losses(self.optimiser.network[0], self.optimiser.shares[0], self.validation, losses)
        pieces = np.bitwise_count(self.validation["occupied"])
        phases = (np.isin(pieces, counts) for counts in PHASES.values())
        return [float(losses[phase].sum() / max(int(phase.sum()), 1)) for phase in phases]

    def train(self) -> None:
        if self.options.init:
            self.fill_pool()
        print("minutes  M samples  a second  training", *(f"{name:>12}" for name in PHASES))
        history, periods = self.history, report_periods(*REPORT_STEPS, self.options.threads)
        batch = self.options.batch
        while (steps_left := math.ceil((self.options.samples - self.samples) / batch)) > 0:
            started = perf_counter()
            losses = [self.step() for _ in range(min(next(periods), steps_left))]
            taken = perf_counter() - started
            self.optimiser.publish()
            report = Report(self.samples, float(np.mean(losses)), self.validate())
            history.seconds += taken
            history.reports.append(report)
            self.pool.save()
            save_run(self.options.run, self.optimiser, history)
            print(
                f"{history.seconds / 60:7.1f} {self.samples / 1e6:10.1f}",
                f"{len(losses) * batch / taken:9,.0f} {report.training:9.6f}",
                *(f"{loss:12.6f}" for loss in report.validation),
                flush=True,
            )
        print(f"The network is {self.options.run / NETWORK}")


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    # Debian installs engines in a folder that is often not on the path.
    stockfish = shutil.which("stockfish", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    formatter = argparse.ArgumentDefaultsHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    add = parser.add_argument
    widths = range(WIDTH_STEP, MAX_WIDTH + 1, WIDTH_STEP)
    add("--samples", type=float, default=1e9, help="to train on, over all restarts")
    add("--run", type=Path, default=Path("runs/network"), help="the folder for this run's files")
    add("--games", type=Path, default=GAMES_FOLDER, help="the folder of self-play games")
    add("--examples", type=Path, default=Path("runs/examples"), help="the folder of labelled ones")
    add("--width", type=int, choices=widths, default=256, help="hidden units for each side")
    add("--init", type=Path, help="a network file to start from, which then sets the width")
    add("--stockfish", default=stockfish or "stockfish", help="the teacher, Stockfish 17.1")
    add("--threads", type=int, default=os.process_cpu_count(), help="for labelling and training")
    add("--rate", type=float, default=0.002, help="the highest learning rate")
    add("--batch", type=int, default=16_384, help="samples for each step")
    add("--reuse", type=float, default=6, help="times that an example is drawn, on average")
    add("--pool", type=int, default=64_000_000, help="examples to shuffle, at 32 bytes each")
    add("--seed", type=int, default=1, help="for the first weights and the examples")
    add_openings(parser)
    options = parser.parse_args(arguments)
    for name in ("samples", "threads", "rate", "batch", "reuse", "pool", "seed"):
        if not 0 < getattr(options, name) < math.inf:
            parser.error(f"--{name} must be a positive number")
    if not options.threads <= options.batch <= MAX_BATCH:
        parser.error(f"--batch must be from {options.threads} (one for each thread) to {MAX_BATCH}")
    return options


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse_options(arguments)
    try:
        optimiser, history = open_run(options)
        if history.samples >= options.samples:
            print(f"The run is finished. The network is {options.run / NETWORK}")
            print("To train more, raise --samples or choose another --run")
            return
        with ThreadPoolExecutor(options.threads) as threads:
            run = threads.map if options.threads > 1 else map
            Trainer(options, optimiser, history, run).train()
    except (MemoryError, OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("stopped: the same command resumes from the last report")


if __name__ == "__main__":
    main()
