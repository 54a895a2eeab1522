"""What the network is told of a position: where each piece stands, and what bears on it.

An input is on or off. Each side has a row of weights for it, which depends on where its king is.
"""

import numpy as np

from secateur.engine.board.attacks import bishop_attacks, rook_attacks, seen_from
from secateur.engine.board.bitboards import NOWHERE, Bitboard, bit
from secateur.engine.board.movegen import pawn_captures
from secateur.engine.board.pieces import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    NO_FEATURE,
    NO_PIECE,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    feature_of,
    kind_of,
    piece_of,
)
from secateur.engine.board.position import Position, king_square, occupancy, pieces
from secateur.engine.jit.decorators import inlined
from secateur.engine.jit.intrinsics import copy_record, popcount, squares
from secateur.engine.jit.records import Array, Record, UInt16, shape, table

# Each side has other rows for the pieces as its king moves from bucket to bucket. This is the
# king's side of the board, from the first rank up. The other side is its mirror image.
KING_BUCKET_GRID = [[0, 1, 2, 3], [4, 4, 5, 5], *[[6] * 4] * 2, *[[7] * 4] * 4]
KING_BUCKETS = 8
PIECE_ROWS = KING_BUCKETS * NO_FEATURE

# A piece that is attacked or defended: its kind, the attacker, its colour and its square. Kings
# are left out, as a position in check is not evaluated.
ATTACK_ROWS = KING * NO_PIECE * 2 * 64
MAX_ATTACKS = 96  # games have about 25. With more than this none is on, so no sum can overflow.
ROWS = PIECE_ROWS + ATTACK_ROWS

# A king's zone is twice its bucket, plus one on the queen's side.
ZONES = table(
    [[2 * bucket + 1 for bucket in rank[::-1]] + [2 * bucket for bucket in rank]
     for rank in KING_BUCKET_GRID],
    np.uint8,
)  # fmt: skip
KING_ZONES = 2 * KING_BUCKETS


class Inputs(Record):
    """All zeros is a board with nothing on it."""

    position: Position
    attacked_by: Array[Bitboard] = shape(NO_PIECE)  # the pieces that each piece attacks or defends
    # All the squares that each piece and each side attacks, which the search reuses.
    attacks: Array[Bitboard] = shape(NO_PIECE)
    reach: Array[Bitboard] = shape(2)


class RowList(Record):
    """Some inputs, as the rows that each side has for them. The pieces come first."""

    length: int
    pieces: int
    by_color: Array[UInt16] = shape(2, 64 + MAX_ATTACKS)


@inlined
def zone_of(position: Position, color: int) -> int:
    square = king_square(position, color) ^ 56 * color
    return ZONES[square >> 3 & 7, square & 7]


@inlined
def view_of(color: int, zone: int) -> int:
    """XOR a feature with this to see it as that side does: as White, with its king on e to h."""
    return color * feature_of(BLACK, 56) ^ 7 * (zone & 1)


@inlined
def piece_row(feature: int, color: int, zone: int) -> int:
    return (zone >> 1) * NO_FEATURE + (feature ^ view_of(color, zone))


@inlined
def attack_on(position: Position, square: int, attacker: int) -> int:
    victim = position.piece_on[square]
    return 128 * (NO_PIECE * kind_of(victim) + attacker) + feature_of(victim & 1, square)


@inlined
def attack_row(attack: int, color: int, zone: int) -> int:
    """The attacker changes its colour too."""
    return PIECE_ROWS + (attack ^ (view_of(color, zone) ^ 128 * color))


@inlined
def find_attacks(position: Position, color: int, inputs: Inputs) -> None:
    occupied, pawns = occupancy(position), pieces(position, PAWN, color)
    west, east = pawn_captures(pawns, pawns, color)
    knights = bishops = rooks = queens = NOWHERE
    for square in squares(pieces(position, KNIGHT, color)):
        knights |= seen_from(square).knight
    for square in squares(pieces(position, BISHOP, color)):
        bishops |= bishop_attacks(square, occupied)
    for square in squares(pieces(position, ROOK, color)):
        rooks |= rook_attacks(square, occupied)
    for square in squares(pieces(position, QUEEN, color)):
        queens |= bishop_attacks(square, occupied) | rook_attacks(square, occupied)
    king = seen_from(king_square(position, color)).king
    attacks = west | east, knights, bishops, rooks, queens, king
    inputs.reach[color] = west | east | knights | bishops | rooks | queens | king
    victims = occupied ^ position.by_kind[KING]
    for kind in range(KING + 1):
        inputs.attacks[piece_of(kind, color)] = attacks[kind]
        inputs.attacked_by[piece_of(kind, color)] = attacks[kind] & victims


@inlined
def read_inputs(position: Position, inputs: Inputs) -> None:
    copy_record(position, inputs.position)
    find_attacks(position, WHITE, inputs)
    find_attacks(position, BLACK, inputs)
    count = 0
    for attacker in range(NO_PIECE):
        count += popcount(inputs.attacked_by[attacker])
    if count > MAX_ATTACKS:
        for attacker in range(NO_PIECE):
            inputs.attacked_by[attacker] = NOWHERE


@inlined
def changed_squares(position: Position, other: Position) -> Bitboard:
    changed = position.by_color[WHITE] ^ other.by_color[WHITE]
    for kind in range(KING + 1):
        changed |= position.by_kind[kind] ^ other.by_kind[kind]
    return changed


@inlined
def new_victims(inputs: Inputs, other: Inputs, changed: Bitboard, attacker: int) -> Bitboard:
    return inputs.attacked_by[attacker] & (changed | ~other.attacked_by[attacker])


@inlined
def list_difference(inputs: Inputs, other: Inputs, kings: Position, into: RowList) -> None:
    """The inputs that are on in `inputs` and off in `other`, by the zones of `kings`."""
    position, count = inputs.position, 0
    zones = zone_of(kings, WHITE), zone_of(kings, BLACK)
    changed = changed_squares(position, other.position)
    for square in squares(changed & occupancy(position)):
        feature = feature_of(position.piece_on[square], square)
        for color in range(2):
            into.by_color[color, count] = piece_row(feature, color, zones[color])
        count += 1
    into.pieces = count
    attackers = NOWHERE  # few have any such victim, and a branch for each could not tell which
    for attacker in range(NO_PIECE):
        attackers |= bit(attacker) if new_victims(inputs, other, changed, attacker) else NOWHERE
    for attacker in squares(attackers):
        for square in squares(new_victims(inputs, other, changed, attacker)):
            attack = attack_on(position, square, attacker)
            for color in range(2):
                into.by_color[color, count] = attack_row(attack, color, zones[color])
            count += 1
    into.length = count
