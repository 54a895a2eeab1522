"""The compiled functions that Python calls. Each holds its own copy of all that it calls."""

from secateur.engine import tuning
from secateur.engine.board.bitboards import ONE
from secateur.engine.board.makemove import make_move
from secateur.engine.board.movegen import generate_moves
from secateur.engine.board.movelist import list_all_moves
from secateur.engine.board.packed import PackedBoard, is_playable, unpack
from secateur.engine.board.pieces import NO_FEATURE, NO_MOVE, Move
from secateur.engine.board.position import FIFTY_MOVES, checkers, occupancy
from secateur.engine.board.zobrist import rebuild_keys
from secateur.engine.jit.decorators import compiled, entry_point
from secateur.engine.jit.intrinsics import copy_record, neighbour
from secateur.engine.jit.records import Array, Int32, UInt16
from secateur.engine.node import is_stopped, play, table_key
from secateur.engine.scores import NO_SCORE
from secateur.engine.search import search
from secateur.engine.state import ROOT, Frame, Worker
from secateur.engine.static_eval import evaluate, rebuild_evaluator

if tuning.IS_TUNING:
    tuning.read_at_run_time()


@compiled
def count_lines(worker: Worker, frame: Frame, depth: int) -> int:
    """The last ply is counted without being played."""
    count = generate_moves(frame.position, frame.legal)
    if depth == 1 or is_stopped(worker):
        return count
    worker.nodes += ONE
    list_all_moves(frame.position, frame.legal, frame.candidates)
    child, total = neighbour(frame, 1), 0
    for index in range(count):
        make_move(frame.position, child.position, frame.candidates.moves[index])
        if depth == 2:
            total += generate_moves(child.position, child.legal)
        else:
            total += count_lines(worker, child, depth - 1)
    return total


@compiled
def prepare_root(worker: Worker) -> Frame:
    """Derives all the rest from the root's position, and forgets the last search."""
    for index in range(len(worker.frames)):
        frame = worker.frames[index]
        frame.ply = max(index - ROOT, 0)
        frame.last_move.arrival, frame.evaluation = NO_FEATURE, NO_SCORE
        frame.killer = frame.excluded = frame.cutoffs = frame.pv.length = 0
    root = worker.frames[ROOT]
    rebuild_keys(root.position, root.keys)
    rebuild_evaluator(worker, root)
    root.in_check = bool(checkers(root.position, occupancy(root.position)))
    root.reversible_plies = 0
    worker.path[FIFTY_MOVES] = root.keys.whole
    worker.root_move, worker.null_move_from_ply = NO_MOVE, 0
    return root


@compiled
def advance_root(worker: Worker, move: Move) -> None:
    """Plays a move of the game, and remembers the position before it for repetitions."""
    root = worker.frames[ROOT]
    child = play(worker, root, move)
    for index in range(FIFTY_MOVES + 1):
        worker.path[index] = worker.path[index + 1]
    copy_record(child.position, root.position)
    copy_record(child.keys, root.keys)
    rebuild_evaluator(worker, root)
    root.position.halfmove_clock = min(child.position.halfmove_clock, FIFTY_MOVES)
    root.reversible_plies = min(child.reversible_plies, FIFTY_MOVES)
    root.in_check = child.in_check


@entry_point
def set_root(worker: Worker, moves: Array[UInt16]) -> int:
    """Plays `moves` from the position in the root frame, and returns the evaluation there."""
    root, nodes = prepare_root(worker), worker.nodes
    for index in range(len(moves)):
        advance_root(worker, moves[index])
    worker.nodes = nodes
    return evaluate(worker, root)


@entry_point
def search_root(worker: Worker, depth: int, alpha: int, beta: int) -> int:
    root = worker.frames[ROOT]
    worker.root_depth = depth
    root.table_key = table_key(worker, root.keys.whole, root.position.halfmove_clock)
    return search(worker, root, depth, alpha, beta, False)


@entry_point
def perft_move(worker: Worker, move: Move, depth: int) -> int:
    """The lines of `depth` plies that start with `move`."""
    child = play(worker, worker.frames[ROOT], move)
    return count_lines(worker, child, depth - 1) if depth > 1 else 1


@entry_point
def evaluate_boards(worker: Worker, boards: Array[PackedBoard], scores: Array[Int32]) -> int:
    """Returns how many it scored. It stops at an unplayable one, and leaves that at the root."""
    root = worker.frames[ROOT]
    for index in range(len(boards)):
        unpack(boards[index], root.position)
        if not is_playable(root.position):
            return index
        rebuild_evaluator(worker, root)
        scores[index] = evaluate(worker, root)
    return len(boards)


ENTRY_POINTS = (search_root, set_root, perft_move, evaluate_boards)
