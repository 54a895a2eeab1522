"""Shows minimax, alpha-beta, and alpha-beta with MVV-LVA reaching the same value, and their cost.

  secateur explain                        compare the three, and draw the tree of the last
  secateur explain --fen FEN --depth 4
  secateur explain --svg tree.svg

Values are centipawns for the side to move at the root. A node is one move made.
Exit status: 0 the values agree, 1 they do not, 2 bad input or a depth that would take too long.
"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, dataclass
from itertools import accumulate, count, pairwise
from math import prod
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

import chess
from rich.text import Text
from rich.tree import Tree

from secateur.cli import arguments
from secateur.cli.builtin_engine import start_engine
from secateur.cli.explain import tree_svg
from secateur.cli.explain.tree import Branch, Kind, Recorder, cutoff_rules, grow, score_text
from secateur.cli.status import Status
from secateur.cli.terminal import console, print_table, progress_bar, say
from secateur.engine.driver.limits import MAX_PERFT_DEPTH, Mode
from secateur.engine.minimax import minimax
from secateur.engine.scores import INFINITY

if TYPE_CHECKING:
    from secateur.engine.driver.engine import Driver

DEFAULT_FEN = "4k3/1p3p2/2n1r3/3P4/8/5N2/5PP1/6K1 w - - 0 1"
MOST_SECONDS = 60
LARGEST_COUNTED_PLY = 1_000_000  # deeper plies are extrapolated, so that a refusal is quick
MOST_DRAWN_PLIES, MOST_DRAWN_MOVES = 4, 8
PLAIN = Mode(selective=False, memory=False, mvv_lva=False, quiescence=False)
ORDERED = Mode(selective=False, memory=False, mvv_lva=True, quiescence=False)
STYLES: dict[Kind, str] = {
    "best": "bold green",
    "searched": "",
    "cutoff": "yellow",
    "hidden": "dim",
    "cut": "red",
}


@dataclass(frozen=True)
class Search:
    name: str
    value: int
    nodes: int


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fen",
        default=DEFAULT_FEN,
        help="a FEN, or a line of EPD (default: a pawn with two captures)",
    )
    arguments.add_depth(parser, MAX_PERFT_DEPTH, "plies to search (default: %(default)s)", 3)
    for name, most, default, meaning in [
        ("--plies", MOST_DRAWN_PLIES, 3, "plies to draw"),
        ("--width", MOST_DRAWN_MOVES, 2, "moves to draw in each position"),
    ]:
        parser.add_argument(
            name,
            type=arguments.up_to(most),
            default=default,
            metavar="N",
            help=f"{meaning} (default: {default}, at most {most})",
        )
    parser.add_argument("--svg", type=Path, metavar="FILE", help="draw the tree into this file")
    arguments.add_json(parser)


def run(args: Namespace) -> Status:
    board, fields = arguments.read_position(args.fen)
    fen, depth = board.fen(), args.depth
    if not any(board.legal_moves):
        raise ValueError("the game is over in this position, so there is nothing to search")
    if args.svg and not args.svg.parent.is_dir():
        raise ValueError(f"the folder {args.svg.parent} does not exist")
    engine = start_engine([("Evaluator", "tables")])  # values that a reader can add up
    sizes = ply_sizes(engine, board, depth)
    refuse_if_slow(engine, board, sizes)

    recorder = Recorder(args.plies)
    plain = engine.alpha_beta(board, depth, PLAIN)
    ordered = engine.alpha_beta(board, depth, ORDERED, recorder)
    searches = [
        Search("Minimax", *minimax_with_progress(engine, board, depth, leaves=round(sizes[-1]))),
        Search("Alpha-beta", plain.score, plain.nodes),
        Search("Alpha-beta with MVV-LVA", ordered.score, ordered.nodes),
    ]
    side = chess.COLOR_NAMES[board.turn].capitalize()
    window = f"[{score_text(-INFINITY)}, {score_text(INFINITY)}]"
    branches = grow(board, recorder.by_ply[0], depth, args.width)
    root = Branch("best", side, window, f"= {score_text(ordered.score)}", branches)
    title = ", ".join(filter(None, [fields.get("id"), fields.get("c0"), fen, f"depth {depth}"]))

    if args.svg:
        args.svg.write_text(tree_svg.draw(root, title), encoding="utf-8", newline="\n")
    if args.json:
        report = {"fen": board.fen(), "depth": depth, "searches": list(map(asdict, searches))}
        print(json.dumps(report | {"best_case": best_case(sizes), "tree": asdict(root)}, indent=2))
    else:
        say(title, "bold")
        say()
        print_comparison(searches, best_case(sizes))
        if not args.svg:
            print_tree(root)
    return Status.OK if len({search.value for search in searches}) == 1 else Status.FAILED


def ply_sizes(engine: Driver, board: chess.Board, depth: int) -> list[float]:
    """The number of positions at each ply of the whole tree, from the root's 1 to the leaves."""
    sizes: list[float] = [1]
    for ply in range(1, depth + 1):
        if ply > 2 and sizes[-1] > LARGEST_COUNTED_PLY:
            sizes.append(sizes[-1] * sizes[-2] / sizes[-3])  # as this side's last ply branched
        else:
            sizes.append(sum(engine.perft(board, ply).values()))
    return sizes


def best_case(sizes: list[float]) -> int:
    """The nodes of the minimal tree (Knuth and Moore), given each ply's mean number of moves.

    Proving a value takes all of one side's moves and one reply to each, and then the same for the
    other side. The two proofs share the best line.
    """
    branching = [after / before for before, after in pairwise(sizes) if after]
    plies = range(1, len(branching) + 1)
    return round(sum(prod(branching[0:ply:2]) + prod(branching[1:ply:2]) - 1 for ply in plies))


def refuse_if_slow(engine: Driver, board: chess.Board, sizes: list[float]) -> None:
    """Times a shallow minimax on this machine, and scales that up."""
    if sum(sizes) < 20_000:
        return
    start = perf_counter()
    _, nodes = minimax(board, sum(size < 2000 for size in sizes[1:]), engine.evaluate)
    rate = nodes / (perf_counter() - start)
    affordable = sum(total <= rate * MOST_SECONDS for total in accumulate(sizes[1:]))
    if affordable < len(sizes) - 1:
        raise ValueError(
            f"minimax to depth {len(sizes) - 1} would take about {duration(sum(sizes) / rate)} for "
            f"{sum(sizes):.2g} nodes; the limit is {MOST_SECONDS} s, so try --depth {affordable}"
        )


def duration(seconds: float) -> str:
    for unit, length in ("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:.0f} seconds"


def minimax_with_progress(
    engine: Driver, board: chess.Board, depth: int, leaves: int
) -> tuple[int, int]:
    evaluated = count(1)
    with progress_bar("Minimax", lambda: leaves) as advance:

        def evaluate(leaf: chess.Board) -> int:
            advance(next(evaluated))
            return engine.evaluate(leaf)

        return minimax(board, depth, evaluate)


def print_comparison(searches: list[Search], fewest_nodes: int) -> None:
    rows = [(search.name, score_text(search.value), search.nodes) for search in searches]
    rows.append(("Best case in theory", "", fewest_nodes))
    print_table(
        ["Search", ">Value", ">Nodes", ">Of minimax"],
        ([*row, f"{row[2] / searches[0].nodes:.1%}"] for row in rows),
    )
    if searches[-1].nodes < fewest_nodes:
        say("The theory assumes equal branches. Checks and trades lead to smaller ones.")
        say()


def print_tree(root: Branch) -> None:
    def as_tree(branch: Branch) -> Tree:
        tree = Tree(Text(branch.caption, STYLES[branch.kind]))
        tree.children = [as_tree(child) for child in branch.branches]
        return tree

    console().print(as_tree(root), "")
    say(f"Each line is a move, its window [alpha, beta] and its value, all for {root.text}.")
    for rule in cutoff_rules(root):
        say(rule)
