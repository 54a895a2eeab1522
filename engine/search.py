"""Alpha-beta search, in negamax form: one side's score is minus the other's.

`alpha` is a score that the side to move is already sure of, and `beta` the most that the opponent
will allow. A result at or outside those bounds is itself only a bound, which is all that the
parent needs. A window of width one (a scout) asks only whether the value is above alpha.
"""

from secateur.engine import pruning
from secateur.engine.board.movelist import has_moves
from secateur.engine.board.pieces import NO_MOVE, Move, route_of
from secateur.engine.board.position import is_noisy
from secateur.engine.history import (
    learn_from_cutoff,
    learn_from_evaluation,
    learn_from_failure,
    learn_from_research,
    note_tried,
)
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import neighbour
from secateur.engine.mates import is_loss, is_mate
from secateur.engine.movepicker import (
    WINNING_NOISY,
    exchange_holds,
    gives_check,
    keep_only_checks,
    leave_unordered,
    next_move,
    prefetch_entry,
    start_picking,
)
from secateur.engine.node import (
    extend_pv,
    find_legal_moves,
    is_draw,
    is_stopped,
    play,
    reported,
    trace,
)
from secateur.engine.parameters import PROBCUT_REDUCTION, STORED_PROBCUT_MARGIN
from secateur.engine.probing import leaves_room_for_mate, mate_or, tablebase_score
from secateur.engine.scores import DRAW, INFINITY, MATE, MAX_PLY, NO_SCORE
from secateur.engine.state import Frame, Worker
from secateur.engine.static_eval import best_estimate, draw_score, learn_correction, set_static_eval
from secateur.engine.transposition import LOWER_BOUND, NO_BOUND, WAS_PV, bound_of, probe, store


@compiled
def search(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int, is_cut: bool) -> int:
    """The position's value `depth` plies deep. `is_cut` says that we expect to reach beta."""
    if worker.selective and frame.in_check:
        depth = max(depth, 1)  # check extension: a check at the horizon gets a full answer
    if depth <= 0 or frame.ply >= MAX_PLY:
        return quiesce(worker, frame, alpha, beta)
    is_root, is_pv = frame.ply == 0, beta - alpha > 1
    frame.pv.length = 0
    last_reduction, frame.last_move.reduction = frame.last_move.reduction, 0

    if not is_root:
        if is_stopped(worker) or is_draw(worker, frame):
            return draw_score(worker, frame)
        # Mate distance: no line from here can beat a mate that is nearer to the root.
        if alpha >= MATE - frame.ply - 1:
            return MATE - frame.ply - 1
        if beta <= frame.ply - MATE:
            return frame.ply - MATE
        # Tablebases: only the mate itself can say more than they do.
        known = tablebase_score(worker, frame, depth)
        if known != NO_SCORE:
            if leaves_room_for_mate(known, alpha, beta):
                worker.probing.is_paused = True
                known = mate_or(known, search(worker, frame, depth, alpha, beta, is_cut))
                worker.probing.is_paused = False
            return known

    if not frame.excluded:  # the table knows nothing of a search that leaves a move out
        probe(worker.table, frame.table_key, frame.ply, frame.entry)
        if not is_root and pruning.is_hash_cutoff(worker, frame, depth, alpha, beta):
            return frame.entry.score
        set_static_eval(worker, frame)
        if frame.entry.evaluation != frame.raw_evaluation:  # keep it, even if we return early
            remember(worker, frame, 0, NO_MOVE, DRAW, NO_BOUND)
        if worker.selective:
            learn_from_evaluation(worker, frame)
            depth += pruning.hindsight_adjustment(frame, depth, last_reduction)
    neighbour(frame, 1).killer, neighbour(frame, 2).cutoffs = NO_MOVE, 0

    if pruning.can_prune_node(worker, frame, alpha, beta):
        # Reverse futility pruning and razoring: the evaluation alone decides, far from the window.
        if pruning.can_reverse_futility_prune(frame, depth, beta):
            return pruning.softened(worker, best_estimate(frame), beta, 1)
        if pruning.has_stored_probcut(frame, depth, beta):
            return beta + STORED_PROBCUT_MARGIN
        if pruning.can_razor(frame, depth, alpha):
            score = quiesce(worker, frame, alpha, beta)
            if score <= alpha:
                return score

    find_legal_moves(worker, frame)
    if is_cut and pruning.can_prune_node(worker, frame, alpha, beta):
        # Null move: if we reach beta even after passing, a real move will too.
        if pruning.can_try_null_move(worker, frame, depth, beta) and pruning.has_spare_move(frame):
            reduced = pruning.null_move_depth(frame, depth, beta)
            child = play(worker, frame, NO_MOVE)
            score = -search(worker, child, reduced, -beta, -alpha, False)
            if score >= beta and pruning.may_be_zugzwang(worker, frame, depth):
                reduced = max(reduced, depth // 2)  # verify with real moves, and no passes
                worker.null_move_from_ply = frame.ply + reduced
                score = search(worker, frame, reduced, alpha, beta, False)
                worker.null_move_from_ply = 0
            if score >= beta:
                return beta if is_mate(score) else score

        # ProbCut: a capture that clears beta by far in a shallow search will do so in a deep one.
        bar, reduced = pruning.probcut_bar(frame, depth, beta), depth - PROBCUT_REDUCTION
        start_picking(frame, NO_MOVE, True)
        while bar != NO_SCORE:
            move = next_move(worker, frame)
            if frame.picker.stage > WINNING_NOISY:
                break
            if not exchange_holds(frame, move, bar - frame.evaluation):
                continue
            child = play(worker, frame, move)
            score = -quiesce(worker, child, -bar, 1 - bar)
            if score >= bar:
                score = -search(worker, child, reduced, -bar, 1 - bar, False)
            if score >= bar and not is_stopped(worker):
                remember(worker, frame, reduced + 1, move, score, LOWER_BOUND)
                return score if is_mate(score) else score - (bar - beta)

    depth -= pruning.internal_iterative_reduction(worker, frame, depth, is_pv or is_cut)
    hash_move = (is_root and worker.root_move) or frame.entry.move

    # Singular extension: if every other move falls well short, the hash move is forced.
    hash_move_extension = 0
    if pruning.may_be_singular(worker, frame, depth):
        bar = pruning.singular_bar(frame, depth)
        frame.excluded = hash_move
        rival = search(worker, frame, (depth - 1) // 2, bar - 1, bar, is_cut)
        frame.excluded = NO_MOVE
        if rival >= max(bar, beta) and not is_mate(rival):
            return rival  # multi-cut: a second move reaches beta
        hash_move_extension = pruning.singular_extension(frame, rival, bar, alpha, beta, is_cut)

    prefetch_entry(worker, frame, hash_move or frame.killer)
    start_picking(frame, hash_move, False)
    if not worker.mvv_lva:
        leave_unordered(frame)
    best, best_move, count, first_alpha = -INFINITY, NO_MOVE, 0, alpha
    may_prune = pruning.can_prune_moves(worker, frame)
    while True:
        move = next_move(worker, frame)
        if move == NO_MOVE:
            break
        if move == frame.excluded or (is_root and not worker.offered[move]):
            continue
        count += 1
        promise = pruning.promise_of(worker, frame, move) if count > 1 else 0
        # Shallow-depth pruning, once some move is known not to be mated.
        if may_prune and not is_loss(best):
            if gives_check(frame.position, frame.picker.shields, move):
                if pruning.is_losing_check(frame, move, depth):
                    continue
            elif is_noisy(frame.position, move):
                if pruning.is_futile_noisy(frame, move, depth, alpha):
                    continue
                if pruning.is_losing_noisy(frame, move, depth, promise):
                    continue
            else:
                if pruning.is_late_move(frame, depth, count):
                    frame.picker.skip_quiets = True
                if pruning.is_unpromising(depth, promise):
                    keep_only_checks(frame)  # the other quiet moves promise less
                    continue
                reduced = pruning.reduced_depth(depth, count, promise)
                futility = pruning.quiet_futility_value(frame, reduced, promise, alpha)
                if futility <= alpha:
                    best = max(best, futility)
                    keep_only_checks(frame)  # the other quiet moves are as futile
                    continue
                if pruning.is_losing_quiet(frame, move, reduced):
                    continue

        if is_root:
            worker.current_move, worker.current_number = reported(frame, move), count
        nodes_before = worker.nodes
        child = play(worker, frame, move)
        child_depth = depth - 1 + (hash_move_extension if move == hash_move else 0)

        # Principal variation search: later moves need only be shown to be no better than alpha.
        is_scouted = worker.selective and count > 1
        if is_scouted:
            # Late move reductions: a move that then surprises us is searched again.
            reduction = child.last_move.reduction = pruning.late_move_reduction(
                frame, move, depth, count, promise, is_pv, is_cut
            )
            expects_cut = reduction > 0 or not is_cut
            score = -search(worker, child, child_depth - reduction, -alpha - 1, -alpha, expects_cut)
            if score > alpha and reduction:
                reduced = child_depth - reduction
                extension = pruning.research_extension(frame, score, best)
                child_depth, child.last_move.is_deepened = child_depth + extension, extension > 0
                if child_depth > reduced:
                    score = -search(worker, child, child_depth, -alpha - 1, -alpha, not is_cut)
                learn_from_research(worker, frame, move, depth, score > alpha)
        if not is_scouted or (is_pv and score > alpha):
            score = -search(worker, child, child_depth, -beta, -alpha, not (is_pv or is_cut))

        if is_stopped(worker):
            return best
        trace(worker, frame, move, alpha, beta, score)
        if is_root:
            worker.root_nodes[route_of(move)] += worker.nodes - nodes_before
        best = max(best, score)
        if score > alpha:
            alpha, best_move = score, move
            if is_pv:
                extend_pv(frame, move)
            if score >= beta:  # the cutoff: the opponent will avoid this position
                learn_from_cutoff(worker, frame, move, depth)
                frame.cutoffs += 1
                best = best if is_root else pruning.softened(worker, best, beta, depth)
                break
            depth -= pruning.raised_alpha_reduction(worker, frame, depth, score)
        note_tried(frame, move)

    if count == 0:
        return alpha if frame.excluded else game_over_score(worker, frame)
    # Neither a search without some move nor the root, which may lack some, values the position.
    if not frame.excluded and not is_root:
        bound = bound_of(best, first_alpha, beta)
        remember(worker, frame, depth, best_move, best, bound | WAS_PV * is_pv)
        if worker.selective:
            learn_correction(worker, frame, depth, best_move, best, bound)
            if not best_move:
                learn_from_failure(worker, frame, depth)
    return best


@compiled
def quiesce(worker: Worker, frame: Frame, alpha: int, beta: int) -> int:
    """Plays out captures, so that no position is evaluated in the middle of an exchange."""
    worker.seldepth = max(worker.seldepth, frame.ply)
    frame.pv.length = 0
    if is_stopped(worker) or is_draw(worker, frame):
        return draw_score(worker, frame)
    if not worker.selective:  # the exact search also sees a stalemate at its leaves
        find_legal_moves(worker, frame)
        if not has_moves(frame.position, frame.legal):
            return game_over_score(worker, frame)
    probe(worker.table, frame.table_key, frame.ply, frame.entry)
    if worker.quiescence and pruning.is_hash_cutoff(worker, frame, 0, alpha, beta):
        return frame.entry.score
    set_static_eval(worker, frame)
    if frame.ply >= MAX_PLY or not worker.quiescence:
        return DRAW if frame.evaluation == NO_SCORE else frame.evaluation

    # Standing pat: unless we are in check, we need not capture at all.
    best, best_move, first_alpha = frame.ply - MATE, NO_MOVE, alpha
    if not frame.in_check:
        best = best_estimate(frame) if worker.selective else frame.evaluation
        if best >= beta:
            best = pruning.softened(worker, best, beta, 1)
            if frame.entry.evaluation == NO_SCORE:
                remember(worker, frame, 0, NO_MOVE, best, LOWER_BOUND)
            return best
        alpha = max(alpha, best)

    find_legal_moves(worker, frame)
    hash_move = frame.entry.move
    is_usable = frame.in_check or is_noisy(frame.position, hash_move)
    start_picking(frame, hash_move if is_usable else NO_MOVE, not frame.in_check)
    count = 0
    while True:
        move = next_move(worker, frame)
        if move == NO_MOVE:
            break
        count += 1
        if worker.selective and not is_loss(best):
            if frame.picker.stage > WINNING_NOISY:
                break
            if pruning.is_late_capture(frame, move, count):
                continue
            futility = pruning.futility_value(frame, move, alpha)
            if futility <= alpha:
                best = max(best, futility)
                continue
        score = -quiesce(worker, play(worker, frame, move), -beta, -alpha)
        if is_stopped(worker):
            return best
        trace(worker, frame, move, alpha, beta, score)
        best = max(best, score)
        if score > alpha:
            if beta - first_alpha > 1:
                extend_pv(frame, move)
            alpha, best_move = score, move
            if score >= beta:
                break

    remember(worker, frame, 0, best_move, best, bound_of(best, first_alpha, beta))
    return best


@inlined
def game_over_score(worker: Worker, frame: Frame) -> int:
    """With no legal move. A nearer mate scores more, so the winner heads for it."""
    return frame.ply - MATE if frame.in_check else draw_score(worker, frame)


@compiled
def remember(worker: Worker, frame: Frame, depth: int, move: Move, score: int, flags: int) -> None:
    if worker.memory:
        flags, evaluation = flags | frame.entry.flags & WAS_PV, frame.raw_evaluation
        store(worker.table, frame.table_key, frame.ply, depth, move, score, flags, evaluation)
