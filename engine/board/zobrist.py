"""Zobrist hashing: a position's key is the XOR of a random number for each thing in it."""

import random

import numpy as np

from secateur.engine.board.bitboards import NOWHERE
from secateur.engine.board.pieces import (
    BISHOP,
    FEATURES,
    KING,
    KNIGHT,
    NO_FEATURE,
    PAWN,
    Move,
    feature_of,
    origin_of,
    target_of,
)
from secateur.engine.board.position import Position, arrival_of, occupancy
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import squares
from secateur.engine.jit.records import Record, UInt64, table, uint64

# Four 16-bit keys share one word. Each describes a part of the position.
PAWN_STRUCTURE, WHITE_PIECES, BLACK_PIECES, MINORS_AND_KINGS, PARTS = range(5)


def _part_mask(feature: int) -> int:
    kind, color = divmod(feature // 64, 2)
    mask = 0xFFFF << 16 * (PAWN_STRUCTURE if kind == PAWN else WHITE_PIECES + color)
    return mask | 0xFFFF << 16 * MINORS_AND_KINGS if kind in (KNIGHT, BISHOP, KING) else mask


_random = random.Random(0)
_keys = [_random.getrandbits(64) if feature < NO_FEATURE else 0 for feature in range(FEATURES)]
FEATURE_KEYS = table(_keys, np.uint64)
PART_KEYS = table([key & _part_mask(feature) for feature, key in enumerate(_keys)], np.uint64)
# By square: the back ranks serve castling rights, the third and sixth en passant.
RIGHTS_KEYS = table([_random.getrandbits(64) for _ in range(64)], np.uint64)
TURN_KEY = uint64(_random.getrandbits(64))


def _clock_group(clock: int) -> int:
    return clock if clock >= 84 else max(clock - 32, 0) // 8 * 8


# The fifty-move rule changes a position's value, so the hash table tells clocks apart: exactly for
# an exact search, and for a selective one more finely as the draw nears. Neither sees the other's.
_clock_keys = [[_random.getrandbits(64) for _ in range(256)] for _ in range(2)]
_clock_keys[True] = [_clock_keys[True][_clock_group(clock)] for clock in range(256)]
CLOCK_KEYS = table(_clock_keys, np.uint64)  # by whether the search is selective, and the clock


class Keys(Record):
    whole: UInt64
    parts: UInt64


@inlined
def toggle(keys: Keys, feature: int) -> None:
    keys.whole ^= FEATURE_KEYS[feature]
    keys.parts ^= PART_KEYS[feature]


@compiled
def rebuild_keys(position: Position, keys: Keys) -> None:
    keys.whole, keys.parts = TURN_KEY if position.turn else NOWHERE, NOWHERE
    for square in squares(occupancy(position)):
        toggle(keys, feature_of(position.piece_on[square], square))
    for square in squares(position.castling_rooks | position.en_passant):
        keys.whole ^= RIGHTS_KEYS[square]


@inlined
def likely_change(position: Position, move: Move) -> UInt64:
    """What a move does to the key, if it neither promotes nor involves castling or en passant."""
    origin, target = origin_of(move), target_of(move)
    key = TURN_KEY ^ FEATURE_KEYS[arrival_of(position, move)]
    key ^= FEATURE_KEYS[feature_of(position.piece_on[origin], origin)]
    return key ^ FEATURE_KEYS[feature_of(position.piece_on[target], target)]


@inlined
def update_keys(parent: Position, parent_keys: Keys, child: Position, keys: Keys) -> None:
    keys.whole, keys.parts = parent_keys.whole ^ TURN_KEY, parent_keys.parts
    for change in range(2):
        toggle(keys, child.removed[change])
        toggle(keys, child.added[change])
    rights = parent.castling_rooks | parent.en_passant
    for square in squares(rights ^ (child.castling_rooks | child.en_passant)):
        keys.whole ^= RIGHTS_KEYS[square]
