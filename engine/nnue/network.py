"""The evaluation network's weights, and its layers from the hidden sums up, in small integers.

(13,824 -> width) x 2 -> pairwise products -> 16 -> 32 -> 1. See docs/network.md.
"""

import numpy as np

from secateur.engine.board.position import Position, occupancy
from secateur.engine.jit.byte_products import add_products, clipped_product
from secateur.engine.jit.decorators import inlined
from secateur.engine.jit.intrinsics import keep_rolled, popcount
from secateur.engine.jit.records import Array, Int16, Int32, Record, shape
from secateur.engine.jit.vectors import (
    Int8,
    clip,
    fold,
    loader,
    store,
    sum_of_lanes,
    to_int8,
    zeros,
)
from secateur.engine.nnue.inputs import PIECE_ROWS, ROWS

WIDTH_STEP, MAX_WIDTH = 128, 1024  # hidden sums for each side: a network's file says how many
FIRST, SECOND = 16, 32  # the widths of a head's layers
HEADS = 8  # chosen by the number of pieces

# The integers that stand for 1.0. The high byte of 181 squared is 127, so that a product fits in
# the bytes that processors multiply fastest.
HIDDEN_ONE, BYTE_ONE, WEIGHT_BITS = 181, 127, 6
HEAD_ONE = BYTE_ONE << WEIGHT_BITS
SQUARE_BITS = 2 * WEIGHT_BITS + 7
CENTIPAWNS_PER_ONE = 200
MAX_OUTPUT = 10_000  # centipawns, well short of the mate scores

load_8, load_16, load_32, load_64, load_256 = map(loader, (8, 16, 32, 64, 256))
partial_sums = zeros(64, np.int32)  # several for each unit, so that none waits for the last


class Head(Record):
    """A layer's weights are by group of four inputs, then by unit, then by input."""

    first_weights: Array[Int8] = shape(MAX_WIDTH // 4, FIRST, 4)
    second_weights: Array[Int8] = shape(2 * FIRST // 4, SECOND, 4)
    first_biases: Array[Int32] = shape(FIRST)
    second_biases: Array[Int32] = shape(SECOND)
    last_weights: Array[Int32] = shape(SECOND)


class Network(Record):
    """Rows are `width` long and follow without gaps, so a narrow network touches little memory."""

    width: int
    has_excess: bool
    heads: Array[Head] = shape(HEADS)
    rows: Array[Int8] = shape(ROWS * MAX_WIDTH)
    # A file may have piece weights too large for a byte. The rest of each is here, and is slower.
    excess: Array[Int16] = shape(PIECE_ROWS * MAX_WIDTH)


class HiddenSums(Record):
    by_color: Array[Int16] = shape(2 * MAX_WIDTH)


class Activations(Record):
    """What passes from layer to layer."""

    products: Array[Int8] = shape(MAX_WIDTH)  # of the side to move, then of the other
    first_sums: Array[Int32] = shape(FIRST)
    first: Array[Int8] = shape(2 * FIRST)  # clipped, then squared
    second: Array[Int32] = shape(SECOND)


@inlined
def head_of(position: Position) -> int:
    return min((popcount(occupancy(position)) - 1) >> 2, HEADS - 1)


@inlined
def multiply_pairs(width: int, sums: HiddenSums, turn: int, into: Activations) -> None:
    """Each unit in the first half of a side's sums, times its partner in the second."""
    pairs = width >> 1
    for side in range(2):
        for pair in range(0, pairs, 64):
            start = (turn ^ side) * width + pair
            left, right = load_64(sums.by_color, start), load_64(sums.by_color, start + pairs)
            store(into.products, side * pairs + pair, clipped_product(left, right, HIDDEN_ONE))


@inlined
def first_layer(width: int, head: Head, layers: Activations) -> None:
    parts = partial_sums()
    for start in range(0, width, 16):
        keep_rolled()
        weights = load_256(head.first_weights, start * FIRST)
        parts = add_products(parts, load_16(layers.products, start), weights)
    sums = fold(fold(parts)) + load_16(head.first_biases, 0)
    store(layers.first_sums, 0, sums)
    bounded = clip(sums, -HEAD_ONE, HEAD_ONE)
    store(layers.first, 0, to_int8(clip(sums, 0, HEAD_ONE) >> WEIGHT_BITS))
    store(layers.first, FIRST, to_int8(bounded * bounded >> SQUARE_BITS))


@inlined
def second_layer(head: Head, layers: Activations) -> None:
    parts = partial_sums()
    for start in range(0, 2 * FIRST, 8):
        weights = load_256(head.second_weights, start * SECOND)
        parts = add_products(parts, load_8(layers.first, start), weights)
    store(layers.second, 0, clip(fold(parts) + load_32(head.second_biases, 0), 0, HEAD_ONE))


@inlined
def output(network: Network, position: Position, sums: HiddenSums, layers: Activations) -> int:
    """Centipawns for the side to move."""
    head = network.heads[head_of(position)]
    multiply_pairs(network.width, sums, position.turn, layers)
    first_layer(network.width, head, layers)
    second_layer(head, layers)
    total = sum_of_lanes(load_32(layers.second, 0) * load_32(head.last_weights, 0)) >> WEIGHT_BITS
    total += layers.first_sums[0]  # this unit also skips to the output
    score: int = (total * CENTIPAWNS_PER_ONE + HEAD_ONE // 2) // HEAD_ONE
    return max(-MAX_OUTPUT, min(score, MAX_OUTPUT))
