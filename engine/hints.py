"""What the board itself says of quiet moves, which history would take many nodes to learn.

Each hint is a set of target squares for each kind of piece, so that a move costs a few bit tests.
"""

from secateur.engine import parameters as p
from secateur.engine.board.attacks import bishop_attacks, rook_attacks, seen_from
from secateur.engine.board.bitboards import NOWHERE, Bitboard, contains
from secateur.engine.board.movegen import LegalMoves, pawn_captures
from secateur.engine.board.pieces import (
    BISHOP,
    KING,
    KNIGHT,
    NO_KIND,
    PAWN,
    QUEEN,
    ROOK,
    Move,
    kind_of,
    origin_of,
    piece_of,
    target_of,
)
from secateur.engine.board.position import Position, checking_squares, occupancy, pieces
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import squares
from secateur.engine.jit.records import Array, Record, shape
from secateur.engine.nnue.inputs import Inputs


class Targets(Record):
    """Squares for one kind of piece to go to."""

    losing: Bitboard  # where it can be taken for less than it is worth
    checking: Bitboard
    threatening: Bitboard  # where it attacks a greater piece, or an undefended one
    guarding: Bitboard  # where it defends a piece that hangs


class Hints(Record):
    endangered: Bitboard  # our men that can be taken for less than they are worth
    by_kind: Array[Targets] = shape(NO_KIND)


# For each kind of piece, from pawn to king, a set of squares.
ByKind = tuple[Bitboard, Bitboard, Bitboard, Bitboard, Bitboard, Bitboard]


@inlined
def squares_bearing_on(men: Bitboard, position: Position) -> ByKind:
    """From where a piece of the side to move would attack or defend any of `men`."""
    west, east = pawn_captures(men, men, position.turn ^ 1)
    knight = bishop = rook = king = NOWHERE
    for square in squares(men):
        knight |= seen_from(square).knight
        bishop |= bishop_attacks(square, occupancy(position))
        rook |= rook_attacks(square, occupancy(position))
        king |= seen_from(square).king
    return west | east, knight, bishop, rook, bishop | rook, king


@inlined
def squares_attacking_greater(position: Position) -> ByKind:
    theirs = position.by_color[position.turn ^ 1]
    queens = theirs & position.by_kind[QUEEN]
    majors = queens | theirs & position.by_kind[ROOK]
    pawn = squares_bearing_on(theirs & ~position.by_kind[PAWN], position)[PAWN]
    _, knight, bishop, _, _, _ = squares_bearing_on(majors, position)
    return pawn, knight, bishop, squares_bearing_on(queens, position)[ROOK], NOWHERE, NOWHERE


@inlined
def squares_attacked_by_lesser(inputs: Inputs, color: int) -> ByKind:
    pawns = inputs.attacks[piece_of(PAWN, color)]
    minors = inputs.attacks[piece_of(KNIGHT, color)] | inputs.attacks[piece_of(BISHOP, color)]
    rooks = inputs.attacks[piece_of(ROOK, color)]
    return NOWHERE, pawns, pawns, pawns | minors, pawns | minors | rooks, NOWHERE


@inlined
def squares_covered_twice(position: Position, legal: LegalMoves, inputs: Inputs) -> Bitboard:
    """A piece that moves to one of these is defended there."""
    once, twice = inputs.attacks[piece_of(PAWN, position.turn)], NOWHERE
    for origin in squares(position.by_color[position.turn] & ~position.by_kind[PAWN]):
        twice |= once & legal.piece_targets[origin]
        once |= legal.piece_targets[origin]
    return twice


@compiled
def find_hints(position: Position, legal: LegalMoves, inputs: Inputs, hints: Hints) -> None:
    us, them, kings = position.turn, position.turn ^ 1, position.by_kind[KING]
    unsafe = legal.threats & ~inputs.reach[us]
    hanging = position.by_color[us] & unsafe & ~kings
    loose = position.by_color[them] & ~(legal.threats | inputs.reach[us] | kings)
    lone = legal.threats & ~squares_covered_twice(position, legal, inputs)

    by_lesser = squares_attacked_by_lesser(inputs, them)
    on_greater = squares_attacking_greater(position)
    on_loose = squares_bearing_on(loose, position)
    on_hanging = squares_bearing_on(hanging, position)
    hints.endangered = hanging
    for kind in range(NO_KIND):
        targets = hints.by_kind[kind]
        targets.losing = unsafe if kind == PAWN else lone | by_lesser[kind]
        targets.checking = checking_squares(position, kind)
        targets.threatening = (on_greater[kind] | on_loose[kind]) & ~targets.losing
        targets.guarding = on_hanging[kind]
        hints.endangered |= pieces(position, kind, us) & by_lesser[kind]


@inlined
def may_check(position: Position, hints: Hints, shields: Bitboard, move: Move) -> bool:
    """Quicker than `gives_check`. Any move by a shield counts."""
    checking = hints.by_kind[kind_of(position.piece_on[origin_of(move)])].checking
    return contains(checking, target_of(move)) | contains(shields, origin_of(move))


@inlined
def hint_for(position: Position, hints: Hints, shields: Bitboard, move: Move) -> int:
    """In the units of history."""
    origin, target = origin_of(move), target_of(move)
    kind = kind_of(position.piece_on[origin])
    targets = hints.by_kind[kind]
    is_losing = contains(targets.losing, target)
    score = p.CHECK_BONUS * may_check(position, hints, shields, move)
    score += p.THREAT_BONUS * contains(targets.threatening, target)
    score -= (p.PAWN_LOSS_PENALTY if kind == PAWN else p.PIECE_LOSS_PENALTY) * is_losing
    escape = p.ESCAPE_BONUS * (not is_losing)
    guard = p.GUARD_BONUS * contains(targets.guarding, target)
    # A piece that must flee earns nothing more for guarding another.
    return score + (escape if contains(hints.endangered, origin) else guard)
