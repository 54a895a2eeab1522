"""Walking the tree: stepping to a child, knowing when to stop, and keeping the best line."""

from secateur.engine.board.bitboards import ONE
from secateur.engine.board.makemove import make_move, pass_turn
from secateur.engine.board.movegen import find_threats, generate_moves_given
from secateur.engine.board.movelist import has_moves
from secateur.engine.board.pieces import CASTLING_FLAG, NO_FEATURE, NO_MOVE, Move
from secateur.engine.board.position import FIFTY_MOVES, arrival_of, checkers, is_castling, occupancy
from secateur.engine.board.zobrist import CLOCK_KEYS, update_keys
from secateur.engine.endgames import is_dead_draw
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import call_address, load_word, neighbour, prefetch
from secateur.engine.jit.records import UInt64
from secateur.engine.state import Frame, Worker
from secateur.engine.static_eval import follow_move
from secateur.engine.transposition import bucket_for

# What compiled code can ask of Python. See `driver/search_thread.py`.
GENERATE, TRACE, PROBE = range(3)


@inlined
def is_stopped(worker: Worker) -> bool:
    return worker.nodes >= load_word(worker)


@inlined
def table_key(worker: Worker, key: UInt64, halfmove_clock: int) -> UInt64:
    return key ^ CLOCK_KEYS[int(worker.selective), halfmove_clock & 255] ^ worker.contempt_key


@compiled
def play(worker: Worker, frame: Frame, move: Move) -> Frame:
    """Sets up the next frame, after `move` or, for NO_MOVE, after a pass."""
    child = neighbour(frame, 1)
    position = child.position
    if move == NO_MOVE:
        pass_turn(frame.position, position)
        child.last_move.arrival, child.reversible_plies = NO_FEATURE, 0
    else:
        make_move(frame.position, position, move)
        child.last_move.arrival = arrival_of(frame.position, move)
        child.reversible_plies = min(frame.reversible_plies + 1, position.halfmove_clock)
    child.last_move.quiet = move * (position.removed[1] >= NO_FEATURE)
    child.last_move.reduction, child.last_move.is_deepened = 0, False
    update_keys(frame.position, frame.keys, position, child.keys)
    child.table_key = table_key(worker, child.keys.whole, position.halfmove_clock)
    prefetch(bucket_for(worker.table, child.table_key))
    worker.path[FIFTY_MOVES + child.ply] = child.keys.whole
    child.in_check = bool(checkers(position, occupancy(position)))
    worker.nodes += ONE
    follow_move(worker, frame, child)
    return child


@compiled
def find_legal_moves(worker: Worker, frame: Frame) -> None:
    if worker.network and not frame.in_check:  # a check also threatens squares behind the king
        threats = frame.accumulator.inputs.reach[frame.position.turn ^ 1]
    else:
        threats = find_threats(frame.position)
    if worker.python_generates:
        frame.legal.threats = threats
        call_address(worker.bridge, GENERATE, frame.ply)
    else:
        generate_moves_given(threats, frame.position, frame.legal)


@inlined
def is_repetition(worker: Worker, frame: Frame) -> bool:
    """Inside the tree one repeat is a draw, as it can be repeated again. The game needs two."""
    seen = False
    for distance in range(4, frame.reversible_plies + 1, 2):
        if worker.path[FIFTY_MOVES + frame.ply - distance] == frame.keys.whole:
            if seen or distance < frame.ply:
                return True
            seen = True
    return False


@inlined
def is_draw(worker: Worker, frame: Frame) -> bool:
    if frame.position.halfmove_clock >= FIFTY_MOVES:
        # Checkmate comes before the fifty-move rule.
        find_legal_moves(worker, frame)
        return not frame.in_check or has_moves(frame.position, frame.legal)
    return is_dead_draw(frame.position) or is_repetition(worker, frame)


@inlined
def reported(frame: Frame, move: Move) -> Move:
    return move | CASTLING_FLAG if is_castling(frame.position, move) else move


@compiled
def extend_pv(frame: Frame, move: Move) -> None:
    """The best line from here is `move`, then the best line from the child."""
    child = neighbour(frame, 1)
    frame.pv.moves[0] = reported(frame, move)
    for index in range(child.pv.length):
        frame.pv.moves[index + 1] = child.pv.moves[index]
    frame.pv.length = child.pv.length + 1


@inlined
def trace(worker: Worker, frame: Frame, move: Move, alpha: int, beta: int, score: int) -> None:
    if worker.tracing:
        traced = worker.traced
        traced[0], traced[1], traced[2], traced[3] = reported(frame, move), alpha, beta, score
        call_address(worker.bridge, TRACE, frame.ply)
