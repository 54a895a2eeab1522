"""What to prune, reduce and extend, so that the search goes deep: one function for each rule.

Each can change the value of a search, so each is off unless `worker.selective` is set.
"""

import numpy as np

from secateur.engine import parameters as p
from secateur.engine.board.bitboards import NOWHERE
from secateur.engine.board.pieces import (
    NO_FEATURE,
    NO_MOVE,
    Move,
    promotion_of,
)
from secateur.engine.board.position import (
    is_noisy,
    occupancy,
    officers,
)
from secateur.engine.endgames import MOST_MEN
from secateur.engine.history import noisy_history
from secateur.engine.jit.decorators import inlined
from secateur.engine.jit.intrinsics import neighbour, popcount, squares
from secateur.engine.jit.records import table
from secateur.engine.mates import is_mate
from secateur.engine.movepicker import (
    QUIETS,
    exchange_holds,
    find_shields,
    gives_check,
    is_recapture,
)
from secateur.engine.scores import INFINITY, MATE, NO_SCORE
from secateur.engine.see import material_gain
from secateur.engine.state import Frame, Worker
from secateur.engine.static_eval import best_estimate, is_improving
from secateur.engine.transposition import (
    EXACT,
    LOWER_BOUND,
    NO_BOUND,
    WAS_PV,
    is_outside,
    searches_since,
)

LOG_BITS = 6
LOGARITHMS = table(np.round(np.log(np.arange(256).clip(min=1)) * 2**LOG_BITS), np.int16)


@inlined
def is_hash_cutoff(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> bool:
    """Whether the stored result answers this search."""
    entry = frame.entry
    if worker.selective:
        is_fit = entry.depth >= depth and beta - alpha == 1
    else:  # an earlier search's value may rest on a repetition that is no longer one
        is_fit = entry.depth == depth and searches_since(worker.table, entry) == 0
    return is_fit and is_outside(entry, alpha, beta)


@inlined
def hindsight_adjustment(frame: Frame, depth: int, reduction: int) -> int:
    """Corrects the last move's reduction, now that we see what the move did to the evaluation."""
    parent = neighbour(frame, -1)
    if frame.in_check or parent.in_check:
        return 0
    gain = -frame.evaluation - parent.evaluation
    if gain > 0:
        return reduction >= p.HINDSIGHT_EXTEND_MIN_REDUCTION
    return -1 if reduction and depth > 1 and gain < -p.HINDSIGHT_REDUCE_MARGIN else 0


@inlined
def can_prune_node(worker: Worker, frame: Frame, alpha: int, beta: int) -> bool:
    is_plain_scout = beta - alpha == 1 and not frame.excluded and not is_mate(beta)
    # Once the game is lost, only a mate is news, and no margin covers that.
    awaits_mate = beta < -p.HOPELESS_SCORE and bool(officers(frame.position))
    is_calm = not frame.in_check and not awaits_mate
    return worker.selective and is_plain_scout and is_calm and frame.ply > 0


@inlined
def can_reverse_futility_prune(frame: Frame, depth: int, beta: int) -> bool:
    """Reverse futility: so near the leaves, the opponent is unlikely to win this much back."""
    margin = p.REVERSE_FUTILITY_MARGIN + p.REVERSE_FUTILITY_MARGIN_PER_DEPTH * depth
    # The evaluation is less sure where it needs correcting, and where one side is far ahead.
    margin += p.REVERSE_FUTILITY_PER_256_CORRECTION * abs(frame.correction) >> 8
    margin += p.REVERSE_FUTILITY_PER_256_LEAD * abs(beta) >> 8
    margin -= p.REVERSE_FUTILITY_IF_IMPROVING * is_improving(frame)
    is_near = depth <= p.REVERSE_FUTILITY_MAX_DEPTH and not frame.entry.flags & WAS_PV
    return is_near and best_estimate(frame) - max(margin, 0) >= beta


@inlined
def has_stored_probcut(frame: Frame, depth: int, beta: int) -> bool:
    """ProbCut for free: a somewhat shallower search has cleared beta by far."""
    entry = frame.entry
    is_deep = entry.depth >= max(depth - p.PROBCUT_REDUCTION, 1)
    is_far = entry.score >= beta + p.STORED_PROBCUT_MARGIN and not is_mate(entry.score)
    return is_deep and is_far and bool(entry.flags & LOWER_BOUND)


@inlined
def can_razor(frame: Frame, depth: int, alpha: int) -> bool:
    """Razoring: only a capture could make up this much."""
    margin = p.RAZORING_MARGIN + p.RAZORING_MARGIN_PER_DEPTH_SQUARED * depth * depth
    return depth <= p.RAZORING_MAX_DEPTH and best_estimate(frame) + margin < alpha


@inlined
def can_try_null_move(worker: Worker, frame: Frame, depth: int, beta: int) -> bool:
    margin = p.NULL_MOVE_MARGIN - p.NULL_MOVE_MARGIN_PER_DEPTH * depth
    return (
        depth >= p.NULL_MOVE_MIN_DEPTH
        and best_estimate(frame) >= beta
        and frame.evaluation >= beta + margin
        and frame.last_move.arrival != NO_FEATURE
        and frame.ply >= worker.null_move_from_ply
    )


@inlined
def has_spare_move(frame: Frame) -> bool:
    """A pass stands for the least that a move achieves, which is untrue if no piece is free."""
    targets = NOWHERE
    for origin in squares(officers(frame.position)):
        targets |= frame.legal.piece_targets[origin]
    return bool(targets & ~frame.legal.threats)


@inlined
def null_move_depth(frame: Frame, depth: int, beta: int) -> int:
    surplus = (best_estimate(frame) - beta) // p.NULL_MOVE_SURPLUS_PER_REDUCTION
    reduction = p.NULL_MOVE_REDUCTION + depth // p.NULL_MOVE_DEPTH_PER_REDUCTION
    return depth - reduction - min(surplus, p.NULL_MOVE_MAX_SURPLUS_REDUCTION)


@inlined
def may_be_zugzwang(worker: Worker, frame: Frame, depth: int) -> bool:
    is_sparse = popcount(officers(frame.position)) <= p.NULL_MOVE_VERIFY_PIECES
    return not worker.null_move_from_ply and (depth >= p.NULL_MOVE_VERIFY_DEPTH or is_sparse)


@inlined
def probcut_bar(frame: Frame, depth: int, beta: int) -> int:
    """What a capture must score in a shallow search, or NO_SCORE if there is no point in trying."""
    bar = beta + p.PROBCUT_MARGIN - p.PROBCUT_MARGIN_IF_IMPROVING * is_improving(frame)
    falls_short = frame.entry.flags & EXACT != NO_BOUND and frame.entry.score < bar
    return NO_SCORE if depth < p.PROBCUT_MIN_DEPTH or falls_short or is_mate(bar) else bar


@inlined
def internal_iterative_reduction(
    worker: Worker, frame: Frame, depth: int, expects_move: bool
) -> int:
    """Without a hash move the ordering is poor. Search less now, and have one next time."""
    is_blind = frame.entry.move == NO_MOVE and frame.ply > 0
    return (
        worker.selective and expects_move and is_blind and depth >= p.INTERNAL_REDUCTION_MIN_DEPTH
    )


@inlined
def may_be_singular(worker: Worker, frame: Frame, depth: int) -> bool:
    entry = frame.entry
    return (
        depth >= p.SINGULAR_MIN_DEPTH
        and worker.selective
        and entry.move != NO_MOVE
        and bool(entry.flags & LOWER_BOUND)
        and entry.depth >= depth - p.SINGULAR_DEPTH_SLACK
        and not is_mate(entry.score)
        and not frame.excluded
        and 0 < frame.ply < 2 * worker.root_depth
    )


@inlined
def singular_bar(frame: Frame, depth: int) -> int:
    margin = p.SINGULAR_MARGIN_PER_16_PLIES * depth >> 4
    margin <<= bool(frame.entry.flags & WAS_PV)
    # Scores are coarse in a decided position, where every move would otherwise look forced.
    surplus = max(abs(frame.entry.score) - p.SINGULAR_DECIDED_SCORE, 0)
    return frame.entry.score - margin - surplus // p.SINGULAR_SURPLUS_PER_MARGIN


@inlined
def singular_extension(
    frame: Frame, rival: int, bar: int, alpha: int, beta: int, is_cut: bool
) -> int:
    """Extends the hash move if its best rival scored under the bar, and otherwise may reduce it."""
    if rival < bar:
        lead = (bar - rival) * (beta - alpha == 1)
        is_quiet = not is_noisy(frame.position, frame.entry.move)
        return (
            1 + (lead > p.DOUBLE_EXTENSION_MARGIN) + (is_quiet & (lead > p.TRIPLE_EXTENSION_MARGIN))
        )
    return -2 if frame.entry.score >= beta or is_cut else 0


@inlined
def promise_of(worker: Worker, frame: Frame, move: Move) -> int:
    """Of the move just picked: its history, and for a quiet move its hints too."""
    if is_noisy(frame.position, move):
        return noisy_history(worker.histories, frame, move)
    return frame.picker.promise


@inlined
def base_reduction(depth: int, count: int, promise: int) -> int:
    logarithms = LOGARITHMS[depth & 255] * LOGARITHMS[count & 255]
    lateness = p.REDUCTION_PER_LOG_PRODUCT * logarithms >> 2 * LOG_BITS
    return p.REDUCTION_BASE + lateness + (p.REDUCTION_PER_1024_PROMISE * promise >> 10)


@inlined
def can_prune_moves(worker: Worker, frame: Frame) -> bool:
    """With only king and pawns, one quiet move is often all that holds."""
    return worker.selective and frame.ply > 0 and bool(officers(frame.position))


@inlined
def is_losing_check(frame: Frame, move: Move, depth: int) -> bool:
    """SEE pruning, the only rule for a check: no futility margin covers a mate."""
    return not exchange_holds(frame, move, -p.CHECK_LOSS_PER_DEPTH * depth)


@inlined
def can_bound_captures(frame: Frame) -> bool:
    """In a known ending, a capture can change the evaluation by far more than what it takes."""
    return not frame.in_check and popcount(occupancy(frame.position)) > MOST_MEN


@inlined
def is_futile_noisy(frame: Frame, move: Move, depth: int, alpha: int) -> bool:
    """Futility pruning: even the material that the move wins leaves us far below alpha."""
    margin = p.NOISY_FUTILITY_MARGIN + p.NOISY_FUTILITY_MARGIN_PER_DEPTH * depth
    futility = frame.evaluation + material_gain(frame.position, move) + margin
    return depth <= p.NOISY_FUTILITY_MAX_DEPTH and futility <= alpha and can_bound_captures(frame)


@inlined
def is_losing_noisy(frame: Frame, move: Move, depth: int, history: int) -> bool:
    """SEE pruning: the exchange loses more than the remaining depth is likely to win back."""
    excuse = history // p.NOISY_HISTORY_PER_CENTIPAWN
    return not exchange_holds(frame, move, min(-p.NOISY_LOSS_PER_DEPTH * depth - excuse, 0))


@inlined
def is_late_move(frame: Frame, depth: int, count: int) -> bool:
    """Late move pruning: after this many, no quiet move is likely to be the best."""
    sixteenths = p.LATE_MOVE_BASE + p.LATE_MOVE_PER_DEPTH_SQUARED * depth * depth
    limit = sixteenths >> (4 if is_improving(frame) else 5)
    return count >= limit and frame.picker.stage == QUIETS  # a killer must not shut out an escape


@inlined
def is_unpromising(depth: int, promise: int) -> bool:
    """History pruning: the move has failed wherever it was tried, or gives a piece away."""
    least = -p.HISTORY_PRUNING_MARGIN - p.HISTORY_PRUNING_PER_DEPTH * depth
    return depth <= p.HISTORY_PRUNING_MAX_DEPTH and promise < least


@inlined
def reduced_depth(depth: int, count: int, promise: int) -> int:
    """About how deep a quiet move would be searched."""
    return max(depth - base_reduction(depth, count, promise) // p.REDUCTION_UNIT - 1, 0)


@inlined
def quiet_futility_value(frame: Frame, reduced: int, promise: int, alpha: int) -> int:
    """Futility pruning: the most that a quiet move is likely to score in so few plies."""
    mate_in_two = MATE - frame.ply - 3
    if alpha >= mate_in_two and not frame.position.castling_rooks:
        return mate_in_two  # only a check can do better, and one by castling would go unseen
    max_depth = p.MATE_FUTILITY_MAX_DEPTH if is_mate(alpha) else p.FUTILITY_MAX_DEPTH
    if reduced > max_depth or frame.in_check:
        return INFINITY
    margin = p.FUTILITY_MARGIN + p.FUTILITY_MARGIN_PER_DEPTH * reduced
    return frame.evaluation + margin + (p.FUTILITY_MARGIN_PER_8192_PROMISE * promise >> 13)


@inlined
def is_losing_quiet(frame: Frame, move: Move, reduced: int) -> bool:
    """SEE pruning: the move puts a piece where it is lost."""
    return not exchange_holds(frame, move, -p.QUIET_LOSS_PER_DEPTH_SQUARED * reduced * reduced)


@inlined
def late_move_reduction(
    frame: Frame, move: Move, depth: int, count: int, promise: int, is_pv: bool, is_cut: bool
) -> int:
    """Good ordering makes late moves unlikely to be best, so they get a shallower look first."""
    if depth < p.REDUCTION_MIN_DEPTH or count <= 1 + (frame.ply == 0):
        return 0
    child = neighbour(frame, 1)
    has_noisy_rival = frame.picker.hash_move != NO_MOVE and is_noisy(
        frame.position, frame.picker.hash_move
    )
    reduction = (
        base_reduction(depth, count, promise)
        + (p.REDUCTION_IF_NOISY + p.REDUCTION_IF_NOISY_CHECK * child.in_check)
        * is_noisy(frame.position, move)
        + p.REDUCTION_IF_PV * is_pv
        + p.REDUCTION_IF_WAS_PV * (is_pv | bool(frame.entry.flags & WAS_PV))
        + p.REDUCTION_IF_NOISY_HASH_MOVE * has_noisy_rival
        + p.REDUCTION_IF_CUT_NODE * is_cut
        + p.REDUCTION_IF_NOT_IMPROVING * (not is_improving(frame))
        + p.REDUCTION_IF_OFTEN_REFUTED * (child.cutoffs > p.OFTEN_REFUTED_CUTOFFS)
        + p.REDUCTION_IF_HOPELESS * (NO_SCORE < frame.evaluation < -p.HOPELESS_SCORE)
        + p.REDUCTION_PER_CORRECTION * abs(frame.correction)
    )
    return max(min(reduction // p.REDUCTION_UNIT, depth - 2), 0)


@inlined
def research_extension(frame: Frame, score: int, best: int) -> int:
    """A reduced move that surprised us is searched again, the deeper the more it surprised."""
    # Never twice in a row: while both sides kept surprising, the depth would not fall.
    is_deeper = score > best + p.DEEPER_RESEARCH_MARGIN and not frame.last_move.is_deepened
    return is_deeper - (score < best + p.SHALLOWER_RESEARCH_MARGIN)


@inlined
def raised_alpha_reduction(worker: Worker, frame: Frame, depth: int, score: int) -> int:
    """Once a move has raised alpha, the rest are less likely to, and get a ply less."""
    is_middling = p.RAISED_ALPHA_MIN_DEPTH <= depth <= p.RAISED_ALPHA_MAX_DEPTH
    return worker.selective and is_middling and frame.ply > 0 and not is_mate(score)


@inlined
def is_late_capture(frame: Frame, move: Move, count: int) -> bool:
    """In quiescence: past the first few, only recaptures, promotions and checks get a look."""
    is_plain = not (is_recapture(frame, move) or promotion_of(move))
    is_late = count > p.QUIESCENCE_MAX_MOVES and is_plain
    return is_late and not gives_check(frame.position, find_shields(frame.position), move)


@inlined
def softened(worker: Worker, score: int, beta: int, depth: int) -> int:
    """A shallow search overstates its margin over beta, as the opponent's best try was cut off."""
    is_guess = worker.selective and not is_mate(score) and not is_mate(beta)
    return (score * depth + beta) // (depth + 1) if is_guess else score


@inlined
def futility_value(frame: Frame, move: Move, alpha: int) -> int:
    """In quiescence: the most that a capture is likely to score. Exact only where alpha needs."""
    if not can_bound_captures(frame):
        return INFINITY
    if_even = frame.evaluation + p.QUIESCENCE_FUTILITY_MARGIN
    if_free = if_even + material_gain(frame.position, move)
    return if_even if if_even <= alpha < if_free and not exchange_holds(frame, move, 1) else if_free
