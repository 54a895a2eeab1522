"""History heuristics: a move that refuted one position is likely to refute others like it."""

from secateur.engine import parameters as p
from secateur.engine.board.bitboards import Bitboard, contains
from secateur.engine.board.pieces import NO_FEATURE, Move, origin_of, route_of, target_of
from secateur.engine.board.position import arrival_of, is_noisy, victim_of
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import neighbour
from secateur.engine.state import MAX_TRIED, Frame, Histories, Worker

# What a quiet move is judged in: the side to move, the squares attacked, and earlier arrivals.
Context = tuple[int, Bitboard, tuple[int, int, int]]


@inlined
def clamp(value: int, limit: int) -> int:
    return max(-limit, min(value, limit))


@inlined
def nudged(value: int, bonus: int, limit: int) -> int:
    """The nearer a value is to its limit the less it grows, so it stays in range and can change."""
    return value + bonus - (value * abs(bonus) + limit // 2) // limit


@inlined
def bonus_for(depth: int) -> int:
    return min(p.HISTORY_BONUS_PER_DEPTH * depth - p.HISTORY_BONUS_OFFSET, p.HISTORY_MAX_BONUS)


@inlined
def context_of(frame: Frame) -> Context:
    earlier = (
        frame.last_move.arrival,
        neighbour(frame, -1).last_move.arrival,
        neighbour(frame, -3).last_move.arrival,
    )
    return frame.position.turn, frame.legal.threats, earlier


@inlined
def route_slot(context: Context, move: Move) -> tuple[int, int, int]:
    """Fleeing from an attack and walking into one are different moves."""
    turn, threats, _ = context
    danger = 2 * contains(threats, origin_of(move)) + contains(threats, target_of(move))
    return turn, danger, route_of(move)


@inlined
def quiet_history(histories: Histories, context: Context, move: Move, arrival: int) -> int:
    last, our_last, our_second_last = context[2]
    score = histories.quiet[route_slot(context, move)]
    score += histories.continuation[last, arrival] + histories.continuation[our_last, arrival]
    return score + (histories.continuation[our_second_last, arrival] >> 1)


@inlined
def noisy_history(histories: Histories, frame: Frame, move: Move) -> int:
    return histories.noisy[arrival_of(frame.position, move), victim_of(frame.position, move)]


@inlined
def reward_continuations(histories: Histories, frame: Frame, move: Move, bonus: int) -> None:
    for earlier in context_of(frame)[2]:
        pair = earlier, arrival_of(frame.position, move)
        if earlier != NO_FEATURE:
            histories.continuation[pair] = nudged(
                histories.continuation[pair], bonus, p.HISTORY_LIMIT
            )


@inlined
def reward_quiet(histories: Histories, frame: Frame, move: Move, bonus: int) -> None:
    route = route_slot(context_of(frame), move)
    histories.quiet[route] = nudged(histories.quiet[route], bonus, p.HISTORY_LIMIT)
    reward_continuations(histories, frame, move, bonus)


@inlined
def reward_noisy(histories: Histories, frame: Frame, move: Move, bonus: int) -> None:
    capture = arrival_of(frame.position, move), victim_of(frame.position, move)
    histories.noisy[capture] = nudged(histories.noisy[capture], bonus, p.HISTORY_LIMIT)


@inlined
def note_tried(frame: Frame, move: Move) -> None:
    if frame.tried.length < MAX_TRIED:
        frame.tried.moves[frame.tried.length] = move
        frame.tried.length += 1


@compiled
def learn_from_cutoff(worker: Worker, frame: Frame, refutation: Move, depth: int) -> None:
    """Rewards the refutation, and penalises the moves that should have come after it."""
    if not worker.memory:
        return
    bonus = bonus_for(depth)
    is_quiet = not is_noisy(frame.position, refutation)
    if is_quiet:
        frame.killer = refutation
        if frame.tried.length or depth >= p.EASY_CUTOFF_MIN_DEPTH:  # or we knew it already
            reward_quiet(worker.histories, frame, refutation, bonus)
    else:
        reward_noisy(worker.histories, frame, refutation, bonus)
    for index in range(frame.tried.length):
        move = frame.tried.moves[index]
        penalty = -bonus * p.HISTORY_PENALTY_PER_16 // (16 + index)  # later moves are blamed less
        if is_noisy(frame.position, move):
            reward_noisy(worker.histories, frame, move, penalty)
        elif is_quiet:
            reward_quiet(worker.histories, frame, move, penalty)


@compiled
def learn_from_research(worker: Worker, frame: Frame, move: Move, depth: int, held: bool) -> None:
    """A reduced move beat alpha, and its score has held through any deeper search, or not."""
    if worker.memory and not is_noisy(frame.position, move):
        bonus = bonus_for(depth) // 2
        reward_continuations(worker.histories, frame, move, bonus if held else -bonus)


@compiled
def learn_from_failure(worker: Worker, frame: Frame, depth: int) -> None:
    """No move reached alpha, so the opponent's last move was a good one."""
    if frame.last_move.quiet:
        bonus = bonus_for(depth) * p.HISTORY_FAILURE_BONUS_PER_16 >> 4
        reward_quiet(worker.histories, neighbour(frame, -1), frame.last_move.quiet, bonus)


@inlined
def learn_from_evaluation(worker: Worker, frame: Frame) -> None:
    """A quiet move that the evaluator likes deserves to be tried early."""
    parent = neighbour(frame, -1)
    if frame.last_move.quiet and not frame.in_check and not parent.in_check:
        gain = -frame.evaluation - parent.evaluation + p.EXPECTED_SWING
        bonus = clamp(p.HISTORY_BONUS_PER_CENTIPAWN * gain, p.HISTORY_MAX_EVALUATION_BONUS)
        route, quiet = route_slot(context_of(parent), frame.last_move.quiet), worker.histories.quiet
        quiet[route] = nudged(quiet[route], bonus, p.HISTORY_LIMIT)
