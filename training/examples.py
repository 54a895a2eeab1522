"""Fresh training examples, made by wandering away from the positions of self-play games.

A network soon learns the games that it is shown by heart, so each walk is a new game of its own,
played by the engine at the least depth. The teacher labels its quiet positions, and those that a
few random moves lead to, as most of the moves in a search are poor.
"""

import random

from secateur.engine.board.bitboards import NOWHERE, ONE, Bitboard, bit
from secateur.engine.board.makemove import make_move
from secateur.engine.board.movegen import LegalMoves, generate_moves
from secateur.engine.board.movelist import MoveList, append_noisy_moves, append_quiet_moves
from secateur.engine.board.pieces import (
    KING,
    NO_MOVE,
    NO_PIECE,
    Move,
    kind_of,
    origin_of,
    promotion_of,
)
from secateur.engine.board.position import Position, checkers, occupancy, pieces, victim_of
from secateur.engine.entry import advance_root, prepare_root
from secateur.engine.eval import TableSums, evaluate_tables, rebuild_sums
from secateur.engine.jit.decorators import compiled, entry_point, inlined
from secateur.engine.jit.intrinsics import copy_record, first_square, popcount
from secateur.engine.jit.records import Array, Record
from secateur.engine.node import is_draw
from secateur.engine.see import wins_at_least
from secateur.engine.state import ROOT, Worker
from secateur.engine.transposition import AGE_STEP
from training.pool import Example, pack
from training.selfplay import think
from training.teacher import MAX_PIECES, Desk, Teacher, teacher_score

WALK_PLIES = 40
NODES = 1  # one ply and its captures: deeper searches lead to much the same positions
TRIES = 5  # random moves from each quiet position
UNSETTLED_SHARE = 0.08  # of those are labelled with any capture still on
NOISY_SHARE = 0.08  # of the random moves are drawn from the captures and promotions alone
CARELESS_SHARE = 0.1  # of the random moves may give material away
TRADE_CHANCE = 0.3  # of each further trade before a walk
FEW_PIECES = 10  # no trades from here down, or bare endings would crowd out the rest
LOPSIDED = 300  # centipawns at which half of the positions are dropped
GIVE_UP_CHANCE = 0.3  # at each move, once a walk is lopsided
MAX_SETTLING_PLIES = 12


class Walk(Record):
    trial: Position
    scratch: Position
    legal: LegalMoves
    moves: MoveList
    desk: Desk
    sums: TableSums


@inlined
def below(limit: int) -> int:
    return int(random.random() * limit)


@inlined
def is_wanted(score: int) -> bool:
    """Thins out decided positions, which teach little, but keeps some of every kind."""
    return random.random() * (1 + (score / LOPSIDED) ** 2) < 1


@compiled
def list_noisy_moves(walk: Walk) -> bool:
    """Lists them for the trial position, and says whether it has any legal move at all."""
    count = generate_moves(walk.trial, walk.legal)
    walk.moves.length = 0
    append_noisy_moves(walk.trial, walk.legal, walk.moves)
    return count > 0


@compiled
def random_move(walk: Walk) -> Move:
    """Chooses after `list_noisy_moves`."""
    moves = walk.moves
    if moves.length == 0 or random.random() > NOISY_SHARE:
        append_quiet_moves(walk.trial, walk.legal, moves)
    move = moves.moves[below(moves.length)]
    for _ in range(0 if random.random() < CARELESS_SHARE else 4):
        if wins_at_least(walk.trial, move, 0):
            break
        move = moves.moves[below(moves.length)]
    return move


@compiled
def winning_capture(walk: Walk) -> Move:
    """The listed move that wins material from the biggest victim with the smallest attacker."""
    position, best, best_rank = walk.trial, NO_MOVE, -KING - 1
    for index in range(walk.moves.length):
        move = walk.moves.moves[index]
        attacker = kind_of(position.piece_on[origin_of(move)])
        rank = 8 * (victim_of(position, move) + promotion_of(move)) - attacker
        if rank > best_rank and wins_at_least(position, move, 1):
            best, best_rank = move, rank
    return best


@compiled
def play(walk: Walk, move: Move) -> None:
    copy_record(walk.trial, walk.scratch)
    make_move(walk.scratch, walk.trial, move)


@compiled
def settle(walk: Walk, takes: bool) -> bool:
    """Plays out checks and, if it `takes`, winning captures. False if the game ended or ran on."""
    for _ in range(MAX_SETTLING_PLIES):
        if not list_noisy_moves(walk):
            return False
        move = winning_capture(walk) if takes else NO_MOVE
        if move == NO_MOVE:
            if walk.legal.threats & pieces(walk.trial, KING, walk.trial.turn) == NOWHERE:
                return True
            move = random_move(walk)
        play(walk, move)
    return False


@compiled
def remove_one(position: Position, candidates: Bitboard) -> int:
    """Takes one of them off the board at random, and returns its kind."""
    for _ in range(below(popcount(candidates))):
        candidates &= candidates - ONE
    square = first_square(candidates)
    piece = position.piece_on[square]
    position.piece_on[square] = NO_PIECE
    position.by_kind[kind_of(piece)] ^= bit(square)
    position.by_color[piece & 1] ^= bit(square)
    position.castling_rooks &= ~bit(square)
    position.en_passant = NOWHERE
    return kind_of(piece)


@compiled
def trade_pieces(position: Position) -> bool:
    """Imagines some trades, lest the network learn its games by heart. False if now illegal."""
    while random.random() < TRADE_CHANCE and popcount(occupancy(position)) > FEW_PIECES:
        color, men = below(2), ~position.by_kind[KING]
        own, others = position.by_color[color] & men, position.by_color[color ^ 1] & men
        if not (own and others):
            break
        alike = others & position.by_kind[remove_one(position, own)]
        remove_one(position, alike or others)
    position.turn ^= 1
    exposed = checkers(position, occupancy(position))
    position.turn ^= 1
    return not exposed


@compiled
def try_random_move(walk: Walk, takes: bool) -> bool:
    if not list_noisy_moves(walk):
        return False
    play(walk, random_move(walk))
    return settle(walk, takes)


@compiled
def is_close(walk: Walk) -> bool:
    """By chance, and by the piece-square tables, which cost next to nothing."""
    rebuild_sums(walk.trial, walk.sums)
    return is_wanted(evaluate_tables(walk.trial, walk.sums))


@compiled
def label_around(
    teacher: Teacher, walk: Walk, here: Position, examples: Array[Example], count: int
) -> int:
    """Adds to the `count` examples, and returns their new number."""
    copy_record(here, walk.trial)
    if not settle(walk, True) or walk.trial.by_color[here.turn] != here.by_color[here.turn]:
        return count  # it is not quiet
    for attempt in range(1 + TRIES):
        copy_record(here, walk.trial)
        is_usable = attempt == 0 or try_random_move(walk, random.random() > UNSETTLED_SHARE)
        if is_usable and is_close(walk) and count < len(examples):
            pack(walk.trial, teacher_score(teacher, walk.desk, walk.trial), examples[count])
            count += 1
    return count


@compiled
def wander(
    teacher: Teacher, walk: Walk, worker: Worker, examples: Array[Example], count: int
) -> int:
    """Plays on from the trial position."""
    root = worker.frames[ROOT]
    copy_record(walk.trial, root.position)
    prepare_root(worker)
    worker.table.age += AGE_STEP
    for _ in range(WALK_PLIES):
        count = label_around(teacher, walk, root.position, examples, count)
        if generate_moves(root.position, root.legal) == 0 or is_draw(worker, root):
            break
        if abs(think(worker, root, NODES)) > LOPSIDED and random.random() < GIVE_UP_CHANCE:
            break
        advance_root(worker, worker.root_move)
    return count


@entry_point
def make_examples(
    teacher: Teacher,
    walk: Walk,
    worker: Worker,
    starts: Array[Position],
    examples: Array[Example],
    seed: int,
) -> int:
    """Fills `examples` and returns their number, which is short only if the starts are no use."""
    random.seed(seed)
    count = 0
    for _ in range(64 * len(examples)):
        copy_record(starts[below(len(starts))], walk.trial)
        # Strength comes from middlegames, and a walk only ever loses pieces.
        fullness = popcount(occupancy(walk.trial)) / MAX_PIECES
        is_chosen = random.random() < fullness**2 <= 1 and trade_pieces(walk.trial)
        if is_chosen and try_random_move(walk, True) and is_close(walk):
            count = wander(teacher, walk, worker, examples, count)
        if count == len(examples):
            break
    return count
