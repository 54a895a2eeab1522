"""Plays the engine against itself on all cores, and saves the games for training.

A move takes well under a millisecond here, about what Python spends around one, so whole games are
played in compiled code.
"""

import argparse
import os
import secrets
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from time import monotonic, sleep

import chess
import numpy as np

from secateur.engine.board.bitboards import EVERYWHERE, NOWHERE
from secateur.engine.board.fen import read_fen
from secateur.engine.board.movegen import generate_moves
from secateur.engine.board.movelist import list_all_moves
from secateur.engine.board.pieces import CASTLING_FLAG, NO_MOVE
from secateur.engine.board.position import FIFTY_MOVES
from secateur.engine.cache.build import load_machine_code
from secateur.engine.driver.limits import Mode
from secateur.engine.driver.search_thread import SearchThread
from secateur.engine.endgames import is_dead_draw
from secateur.engine.entry import advance_root, search_root
from secateur.engine.jit.decorators import compiled, entry_point
from secateur.engine.jit.intrinsics import copy_record
from secateur.engine.jit.records import Array, UInt16
from secateur.engine.nnue.netfile import DEFAULT_NETWORK, read_network
from secateur.engine.node import is_repetition
from secateur.engine.scores import INFINITY
from secateur.engine.state import ROOT, Frame, Worker
from secateur.engine.transposition import TranspositionTable
from training.games import DRAWN, GAMES_FOLDER, LOSS, WIN, Sample
from training.openings import read_openings

RANDOM_PLIES, RANDOM_PLIES_AFTER_BOOK = range(6, 10), range(4)
BOOK_SHARE = 0.7  # of the games, where there are openings
LOPSIDED_START = 400
RESIGN_SCORE = 700
DRAW_SCORE, DRAW_PLIES, DRAW_FROM_PLY = 10, 16, 70
MAX_GAME_PLIES = 400
MAX_DEPTH = 30
SAMPLES_PER_FILE = 100_000


@compiled
def think(worker: Worker, root: Frame, nodes: int) -> int:
    """Deepens until an iteration ends past `nodes`."""
    worker.node_limit = EVERYWHERE
    worker.nodes, worker.root_move, score = NOWHERE, NO_MOVE, 0
    for depth in range(1, MAX_DEPTH):
        score = search_root(worker, depth, -INFINITY, INFINITY)
        worker.root_move = root.pv.moves[0] & ~CASTLING_FLAG
        if worker.nodes >= nodes:
            break
    return score


@entry_point
def play_game(worker: Worker, choices: Array[UInt16], nodes: int, samples: Array[Sample]) -> int:
    """Opens with the moves that `choices` picks, and returns the number of samples written."""
    root = worker.frames[ROOT]
    for index in range(len(choices)):
        count = generate_moves(root.position, root.legal)
        if count == 0:
            return 0
        list_all_moves(root.position, root.legal, root.candidates)
        advance_root(worker, root.candidates.moves[choices[index] % count])

    plies, level_plies, result = 0, 0, DRAWN  # the result is for the side to move
    while plies < MAX_GAME_PLIES and (level_plies < DRAW_PLIES or plies < DRAW_FROM_PLY):
        if generate_moves(root.position, root.legal) == 0:
            result = LOSS if root.in_check else DRAWN
            break
        is_stale = root.position.halfmove_clock >= FIFTY_MOVES or is_repetition(worker, root)
        if is_stale or is_dead_draw(root.position):
            break
        score = think(worker, root, nodes)
        if abs(score) > (RESIGN_SCORE if plies else LOPSIDED_START):
            result = WIN if score > 0 else LOSS
            break
        sample = samples[plies]
        copy_record(root.position, sample.position)
        sample.score, sample.move = score, worker.root_move
        level_plies = level_plies + 1 if abs(score) <= DRAW_SCORE else 0
        plies += 1
        advance_root(worker, worker.root_move)

    for ply in range(plies):
        samples[ply].result = WIN - result if (plies - ply) % 2 else result
    return plies


class Player:
    """A worker that `think` can use, and the memory that it points to."""

    def __init__(self) -> None:
        load_machine_code()
        self._table, self._thread = TranspositionTable(1), SearchThread()
        self._thread.configure(read_network(DEFAULT_NETWORK))
        self._thread.offer_all()
        self.worker = self._thread.worker
        self.set_up(chess.Board())

    def set_up(self, board: chess.Board) -> None:
        self._table.start_search()
        self._thread.prepare(board, self._table, Mode())


def play_games(nodes: int, is_over: Event, folder: Path, openings: Sequence[str] = ()) -> int:
    random, player = np.random.default_rng(), Player()
    samples = Sample.zeros(SAMPLES_PER_FILE + MAX_GAME_PLIES)
    total = 0
    while not is_over.is_set():
        count = 0
        while count < SAMPLES_PER_FILE and not is_over.is_set():
            board, lengths = chess.Board(), RANDOM_PLIES
            if openings and random.random() < BOOK_SHARE:
                board = read_fen(openings[int(random.integers(len(openings)))])
                lengths = RANDOM_PLIES_AFTER_BOOK
            player.set_up(board)
            choices = random.integers(1 << 16, size=random.choice(lengths), dtype=np.uint16)
            plies = play_game(player.worker, choices, nodes, samples[count:])
            samples[count : count + plies]["game"] = secrets.randbits(63)
            count += plies
        partial = folder / f"{secrets.token_hex(8)}.partial"
        with partial.open("wb") as file:
            np.save(file, samples[:count])
        partial.replace(partial.with_suffix(".npy"))
        total += count
        print(f"saved {count} positions", flush=True)
    return total


def self_play(
    minutes: float, nodes: int, jobs: int, folder: Path, books: Sequence[Path] = ()
) -> int:
    """Returns the number of positions saved."""
    openings = read_openings(books)
    folder.mkdir(parents=True, exist_ok=True)
    load_machine_code()
    play_game.machine_code  # type: ignore[attr-defined]  # noqa: B018
    is_over = Event()
    with ThreadPoolExecutor(jobs) as threads:
        runs = [threads.submit(play_games, nodes, is_over, folder, openings) for _ in range(jobs)]
        try:
            deadline = monotonic() + 60 * minutes
            while monotonic() < deadline and not any(run.done() for run in runs):
                sleep(0.1)
        finally:  # on Ctrl-C too, the finished games are saved
            is_over.set()
        return sum(run.result() for run in runs)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--minutes", type=float, default=10, help="of self-play")
    parser.add_argument("--nodes", type=int, default=1500, help="at least, for each move")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count(), help="games at once")
    parser.add_argument("--games", type=Path, default=GAMES_FOLDER, help="the folder for them")
    add_openings(parser)


def add_openings(parser: argparse.ArgumentParser) -> None:
    meaning = "EPD files of positions for most games to start from"
    parser.add_argument("--openings", type=Path, nargs="+", default=[], help=meaning)


def main() -> None:
    formatter = argparse.ArgumentDefaultsHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    add_arguments(parser)
    arguments = parser.parse_args()
    try:
        total = self_play(
            arguments.minutes, arguments.nodes, arguments.jobs, arguments.games, arguments.openings
        )
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    print(f"{total} positions in {arguments.games}")


if __name__ == "__main__":
    main()
