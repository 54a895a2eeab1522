"""The static value of a position: the evaluator's score, corrected by what searches have found."""

from secateur.engine import parameters as p
from secateur.engine.board.pieces import NO_MOVE, Move
from secateur.engine.board.position import is_noisy
from secateur.engine.board.zobrist import PARTS
from secateur.engine.endgames import WON_ENDING, is_known_draw, with_endgame_knowledge
from secateur.engine.eval import evaluate_tables, rebuild_sums, update_sums
from secateur.engine.history import clamp, nudged
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import keep_rolled, neighbour, pointer_to
from secateur.engine.mates import is_mate
from secateur.engine.nnue.accumulator import refresh, update
from secateur.engine.nnue.inputs import read_inputs
from secateur.engine.nnue.network import Network, output
from secateur.engine.scores import DRAW, MAX_EVALUATION, NO_SCORE
from secateur.engine.state import CORRECTION_SLOTS, CORRECTIONS, Frame, Worker
from secateur.engine.transposition import LOWER_BOUND, UPPER_BOUND

FADE = 256  # an advantage would be gone after this many plies without progress

network_at = pointer_to(Network)


@inlined
def rebuild_evaluator(worker: Worker, frame: Frame) -> None:
    frame.is_summed, frame.raw_evaluation = True, NO_SCORE
    if worker.network:
        refresh(network_at(worker.network), worker.workspace, frame.position, frame.accumulator)
    else:
        rebuild_sums(frame.position, frame.sums)


@inlined
def follow_move(worker: Worker, parent: Frame, frame: Frame) -> None:
    """The network is lazy: the hash table may know the position's value already."""
    frame.is_summed, frame.raw_evaluation = False, NO_SCORE
    if worker.network:
        read_inputs(frame.position, frame.accumulator.inputs)  # while the hash entry is on its way
    else:
        update_sums(frame.position, parent.sums, frame.sums)


@inlined
def catch_up(network: Network, worker: Worker, frame: Frame) -> None:
    """Sums the parent too, as the frame's siblings will want it, but no frame above that."""
    earlier, behind = frame, 0
    while not earlier.is_summed:
        earlier, behind = neighbour(earlier, -1), behind + 1
    for back in range(min(behind, 2) - 1, -1, -1):
        keep_rolled()
        later = neighbour(frame, -back)
        update(network, worker.workspace, earlier.accumulator, later.accumulator)
        earlier, later.is_summed = later, True


@compiled
def evaluate(worker: Worker, frame: Frame) -> int:
    if worker.network:
        network = network_at(worker.network)
        catch_up(network, worker, frame)
        score = output(
            network, frame.position, frame.accumulator.sums, worker.workspace.activations
        )
    else:
        score = evaluate_tables(frame.position, frame.sums)
    return clamp(with_endgame_knowledge(frame.position, score), MAX_EVALUATION)


@inlined
def draw_score(worker: Worker, frame: Frame) -> int:
    return worker.contempt if frame.ply & 1 else -worker.contempt


@inlined
def correction_slot(frame: Frame, kind: int) -> tuple[int, int, int]:
    """Positions count as similar by each part of their key, by the last move, and the last two."""
    earlier = neighbour(frame, -1).last_move.arrival if kind > PARTS else 0
    last_moves = 101 * earlier ^ 8 * frame.last_move.arrival
    key = last_moves if kind >= PARTS else frame.keys.parts >> 16 * kind & 0xFFFF
    return kind, key & CORRECTION_SLOTS - 1, frame.position.turn


@inlined
def set_static_eval(worker: Worker, frame: Frame) -> None:
    """Call after the hash probe."""
    frame.correction = 0
    if worker.selective and frame.in_check:
        frame.evaluation = NO_SCORE  # no margin may rely on it
        return
    correction = 0
    for kind in range(CORRECTIONS):
        correction += worker.histories.correction[correction_slot(frame, kind)]
    if frame.raw_evaluation == NO_SCORE:
        stored = frame.entry.evaluation
        frame.raw_evaluation = evaluate(worker, frame) if stored == NO_SCORE else stored
    score = int(frame.raw_evaluation)
    if score == DRAW and is_known_draw(frame.position):
        score = draw_score(worker, frame)
    elif worker.selective and abs(score) < WON_ENDING:
        frame.correction = correction // p.CORRECTION_PER_CENTIPAWN
        score = score * (FADE - frame.position.halfmove_clock) // FADE + frame.correction
    frame.evaluation = score


@inlined
def best_estimate(frame: Frame) -> int:
    """A stored score is better than the evaluation, on the side where it is a bound."""
    entry = frame.entry
    bound = LOWER_BOUND if entry.score > frame.evaluation else UPPER_BOUND
    is_better = bool(entry.flags & bound) & (not is_mate(entry.score))
    return entry.score if is_better else frame.evaluation


@inlined
def is_improving(frame: Frame) -> bool:
    """Whether we stand better than at our last turn, or the one before if that was in check."""
    earlier = neighbour(frame, -2).evaluation
    return frame.evaluation > (neighbour(frame, -4).evaluation if earlier == NO_SCORE else earlier)


@compiled
def learn_correction(
    worker: Worker, frame: Frame, depth: int, move: Move, score: int, bound: int
) -> None:
    """Correction history: similar positions will be misjudged in the same direction."""
    error = score - frame.evaluation
    is_tactical = frame.in_check or (move != NO_MOVE and is_noisy(frame.position, move))
    if is_tactical or not bound & (LOWER_BOUND if error > 0 else UPPER_BOUND):
        return
    bonus = clamp(error * depth * p.CORRECTION_RATE_PER_64 // 64, p.CORRECTION_MAX_BONUS)
    corrections = worker.histories.correction
    for kind in range(CORRECTIONS):
        slot = correction_slot(frame, kind)
        corrections[slot] = nudged(corrections[slot], bonus, p.CORRECTION_LIMIT)
