"""Move ordering. Alpha-beta cuts most when the best move comes first, so guess it in stages.

Most nodes end after a move or two, and never list or score the rest.
"""

from typing import cast

import numpy as np

from secateur.engine import parameters as p
from secateur.engine.board.attacks import seen_from
from secateur.engine.board.bitboards import NOWHERE, Bitboard, bit, contains
from secateur.engine.board.movegen import find_checks_and_pins
from secateur.engine.board.movelist import (
    append_noisy_moves,
    append_quiet_moves,
    is_legal,
    list_all_moves,
)
from secateur.engine.board.pieces import (
    NO_MOVE,
    QUEEN,
    Move,
    kind_of,
    origin_of,
    promotion_of,
    target_of,
)
from secateur.engine.board.position import (
    Position,
    arrival_of,
    checking_squares,
    is_noisy,
    king_square,
)
from secateur.engine.board.zobrist import likely_change
from secateur.engine.hints import find_hints, hint_for, may_check
from secateur.engine.history import context_of, noisy_history, quiet_history
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import prefetch
from secateur.engine.nnue.inputs import read_inputs
from secateur.engine.see import EXCHANGE_VALUES, material_gain, wins_at_least
from secateur.engine.state import Frame, Worker
from secateur.engine.transposition import bucket_for

HASH_MOVE, LIST_NOISY, WINNING_NOISY, KILLER, LIST_QUIETS, QUIETS, LOSING_NOISY = range(7)
MOVE_BITS = 16  # a candidate is its score above its move, so candidates compare by score
MOVE_MASK = (1 << MOVE_BITS) - 1
SCORE_SHIFT = 2  # so that any score fits the other 16
WORST = cast(int, np.int32(-1 << 31))  # as narrow as the candidates, to keep their loop so

_MOST_HINTS = p.CHECK_BONUS + p.THREAT_BONUS + max(p.ESCAPE_BONUS, p.GUARD_BONUS)
_MOST_MATERIAL = p.VICTIM_WEIGHT * p.MAX_VICTIM_VALUE + p.RECAPTURE_BONUS
_TOP_SCORE = 3.5 * p.HISTORY_LIMIT + max(_MOST_HINTS, _MOST_MATERIAL)
assert _TOP_SCORE < 2 ** (15 + SCORE_SHIFT), "a move's score would overflow"


@inlined
def find_shields(position: Position) -> Bitboard:
    """The pieces that alone stand between one of our sliders and their king."""
    us = position.turn
    return find_checks_and_pins(position, king_square(position, us ^ 1), us)[1]


@inlined
def gives_check(position: Position, shields: Bitboard, move: Move) -> bool:
    """By the piece that moves, or one behind it. Overlooks castling, promotion and en passant."""
    origin, king = origin_of(move), king_square(position, position.turn ^ 1)
    checks = checking_squares(position, kind_of(position.piece_on[origin]))
    if contains(shields, origin):
        checks |= ~seen_from(king).line_through[origin]
    return contains(checks, target_of(move))


@inlined
def is_recapture(frame: Frame, move: Move) -> bool:
    return target_of(move) == frame.last_move.arrival & 63


@inlined
def start_picking(frame: Frame, hash_move: Move, skip_quiets: bool) -> None:
    picker = frame.picker
    picker.stage, picker.hash_move, picker.skip_quiets = HASH_MOVE, hash_move, skip_quiets
    picker.cursor = picker.losing_captures = frame.candidates.length = frame.tried.length = 0
    picker.shields = NOWHERE if skip_quiets else find_shields(frame.position)


@inlined
def leave_unordered(frame: Frame) -> None:
    list_all_moves(frame.position, frame.legal, frame.candidates)
    frame.picker.stage, frame.picker.hash_move, frame.killer = QUIETS, NO_MOVE, NO_MOVE


@inlined
def list_noisy(worker: Worker, frame: Frame) -> None:
    """MVV-LVA: the most valuable victim first, taken by the least valuable attacker."""
    position, candidates = frame.position, frame.candidates
    append_noisy_moves(position, frame.legal, candidates)
    for index in range(candidates.length):
        move = candidates.moves[index]
        gain = min(material_gain(position, move), p.MAX_VICTIM_VALUE)
        attacker = kind_of(position.piece_on[origin_of(move)])
        score = p.VICTIM_WEIGHT * gain
        if worker.memory:  # refine it by the risk of a recapture, and by what has worked
            stake = EXCHANGE_VALUES[attacker] * contains(frame.legal.threats, target_of(move))
            score -= p.STAKE_WEIGHT * min(stake, gain)
            score += p.RECAPTURE_BONUS * is_recapture(frame, move)
            score += noisy_history(worker.histories, frame, move)
        candidates.moves[index] = ((score >> SCORE_SHIFT) - attacker) << MOVE_BITS | move


@inlined
def list_quiets(worker: Worker, frame: Frame) -> None:
    position, candidates, picker = frame.position, frame.candidates, frame.picker
    append_quiet_moves(position, frame.legal, candidates)
    if not worker.network:  # the network finds the attacks at each move, but the tables do not
        read_inputs(position, frame.accumulator.inputs)
    find_hints(position, frame.legal, frame.accumulator.inputs, picker.hints)
    if not worker.memory:
        return
    context = context_of(frame)
    for index in range(picker.cursor, candidates.length):
        move = candidates.moves[index]
        promise = quiet_history(worker.histories, context, move, arrival_of(position, move))
        promise += hint_for(position, picker.hints, picker.shields, move)
        candidates.moves[index] = promise >> SCORE_SHIFT << MOVE_BITS | move


@inlined
def keep_only_checks(frame: Frame) -> None:
    """Of the quiet moves that are listed and still to come."""
    picker = frame.picker
    if picker.stage == QUIETS:
        candidates, kept = frame.candidates, int(picker.cursor)
        for index in range(picker.cursor, candidates.length):
            move = candidates.moves[kept] = candidates.moves[index]
            kept += may_check(frame.position, picker.hints, picker.shields, move)
        candidates.length = kept


@inlined
def prefetch_entry(worker: Worker, frame: Frame, move: Move) -> None:
    """Sends for the hash entry of a move that may come soon. Main memory is slower than a node."""
    prefetch(bucket_for(worker.table, frame.table_key ^ likely_change(frame.position, move)))


@inlined
def take_best(worker: Worker, frame: Frame) -> Move:
    """One pass of a bubble sort, which needs no branches."""
    moves, picker = frame.candidates.moves, frame.picker
    best, runner_up = moves[picker.cursor], WORST
    picker.cursor += 1
    for index in range(picker.cursor, frame.candidates.length):
        other = moves[index]
        lesser, best = min(best, other), max(best, other)
        moves[index], runner_up = lesser, max(runner_up, lesser)
    prefetch_entry(worker, frame, best)
    prefetch_entry(worker, frame, runner_up)
    picker.promise = best >> MOVE_BITS << SCORE_SHIFT
    return best & MOVE_MASK


@inlined
def exchange_holds(frame: Frame, move: Move, threshold: int) -> bool:
    """`wins_at_least`, without the work where nothing can recapture."""
    is_contested = frame.legal.threats & (bit(origin_of(move)) | bit(target_of(move)))
    return (threshold <= 0 and not is_contested) or wins_at_least(frame.position, move, threshold)


@inlined
def looks_winning(worker: Worker, frame: Frame, move: Move) -> bool:
    if not worker.selective:
        return True
    excuse = noisy_history(worker.histories, frame, move) // p.NOISY_HISTORY_PER_CENTIPAWN
    return not 0 < promotion_of(move) < QUEEN and exchange_holds(frame, move, -excuse)


@compiled
def next_move(worker: Worker, frame: Frame) -> Move:
    """The most promising move not yet picked, or NO_MOVE when none is left."""
    position, candidates, picker = frame.position, frame.candidates, frame.picker
    if picker.stage == HASH_MOVE:
        picker.stage = LIST_NOISY
        if picker.hash_move and is_legal(position, frame.legal, picker.hash_move):
            return picker.hash_move

    if picker.stage == LIST_NOISY:
        picker.stage = WINNING_NOISY
        list_noisy(worker, frame)

    if picker.stage == WINNING_NOISY:
        while picker.cursor < candidates.length:
            move = take_best(worker, frame)
            if move == picker.hash_move:
                continue
            if looks_winning(worker, frame, move):
                return move
            candidates.moves[picker.losing_captures] = move
            picker.losing_captures += 1
        picker.stage = KILLER

    if picker.stage == KILLER and not picker.skip_quiets:
        picker.stage, killer = LIST_QUIETS, frame.killer
        is_new = killer != NO_MOVE and killer != picker.hash_move
        if is_new and not is_noisy(position, killer) and is_legal(position, frame.legal, killer):
            arrival = arrival_of(position, killer)
            history = quiet_history(worker.histories, context_of(frame), killer, arrival)
            picker.promise = history + p.KILLER_BONUS
            return killer

    if picker.stage == LIST_QUIETS and not picker.skip_quiets:
        picker.stage = QUIETS
        list_quiets(worker, frame)

    if picker.stage != LOSING_NOISY:
        while picker.cursor < candidates.length and not picker.skip_quiets:
            move = take_best(worker, frame)
            if move != picker.hash_move and move != frame.killer:
                return move
        picker.stage, picker.cursor = LOSING_NOISY, 0

    if picker.cursor < picker.losing_captures:
        picker.cursor += 1
        return candidates.moves[picker.cursor - 1]
    return NO_MOVE
