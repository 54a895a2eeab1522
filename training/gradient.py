"""The loss, and its slopes down to the hidden sums. The forward pass is the engine's own.

The loss is the squared difference between the network's winning chances and the teacher's. The
backward pass treats the forward pass's rounding as if it were not there.
"""

import math
import random
from typing import Annotated

import numpy as np

from secateur.engine.board.position import Position
from secateur.engine.jit.decorators import compiled, entry_point, inlined
from secateur.engine.jit.intrinsics import squares
from secateur.engine.jit.records import Array, Int16, Int32, Record, UInt16, shape
from secateur.engine.jit.vectors import (
    Int8,
    clip,
    nonzero_finder,
    store,
    sum_of_lanes,
    to_int8,
    zeros,
)
from secateur.engine.nnue.accumulator import Workspace, apply_changes
from secateur.engine.nnue.inputs import MAX_ATTACKS, ROWS, Inputs, list_difference, read_inputs
from secateur.engine.nnue.network import (
    FIRST,
    HEAD_ONE,
    HEADS,
    HIDDEN_ONE,
    MAX_WIDTH,
    SECOND,
    SQUARE_BITS,
    WEIGHT_BITS,
    HiddenSums,
    Network,
    head_of,
    load_16,
    load_32,
    load_64,
    output,
)
from training.casts import float32
from training.pool import Example, unpack
from training.teacher import MAX_PIECES

Float32 = Annotated[float, np.float32]

MAX_BATCH = 32_768  # so that its sides can be numbered in 16 bits
CHANCES_SCALE = 170  # centipawns that multiply the odds by e
MAX_ROWS_ON = MAX_PIECES + MAX_ATTACKS
STRIP = 64  # deltas are kept in strips of a cache line, so that a batch's strip stays in the cache
TYPICAL_SLOPE, SLOPE_BITS = 26, 7  # at a product, once scaled, and in fixed point
MAX_SLOPE = 180  # so that it fits in 16 bits when multiplied by a hidden unit

blank_words = zeros(STRIP, np.int16)
nonzero_lanes = nonzero_finder(1)


class RealHead(Record):
    """A head's weights or their slopes, as real numbers, by input and then by unit."""

    first_weights: Array[Float32] = shape(MAX_WIDTH, FIRST)
    second_weights: Array[Float32] = shape(2 * FIRST, SECOND)
    first_biases: Array[Float32] = shape(FIRST)
    second_biases: Array[Float32] = shape(SECOND)
    last_weights: Array[Float32] = shape(SECOND)


class Deltas(Record):
    of: Array[Int8] = shape(STRIP)


class Share(Record):
    """One thread's share of a batch, on its way through the network and back."""

    position: Position
    inputs: Inputs
    sums: HiddenSums
    no_inputs: Inputs
    no_sums: HiddenSums
    work: Workspace
    first_slopes: Array[Float32] = shape(FIRST)
    second_slopes: Array[Float32] = shape(SECOND)
    head_slopes: Array[RealHead] = shape(HEADS)
    total_slope: float  # without signs

    # A delta is the slope at one hidden sum, for one side of one example. To fit in a byte it is
    # multiplied by a scale for its pair, which makes no difference to the optimiser.
    pair_scales: Array[Float32] = shape(MAX_WIDTH // 2)
    pair_shortfalls: Array[Int32] = shape(MAX_WIDTH // 2)  # from TYPICAL_SLOPE, in all
    product_slopes: Array[Int16] = shape(STRIP)
    deltas: Array[Deltas] = shape(MAX_WIDTH // STRIP, 2 * MAX_BATCH)
    sides: int

    # Which rows are on, first by side, and then sorted into the sides that have each row.
    rows_on: Array[UInt16] = shape(2 * MAX_BATCH * MAX_ROWS_ON)
    side_starts: Array[Int32] = shape(2 * MAX_BATCH + 1)
    sides_with_row: Array[UInt16] = shape(2 * MAX_BATCH * MAX_ROWS_ON)
    row_starts: Array[Int32] = shape(ROWS + 2)


@inlined
def winning_chances(score: int) -> float:
    return 1 / (1 + math.exp(-score / CHANCES_SCALE))


@compiled
def forward(network: Network, share: Share, example: Example) -> tuple[float, float]:
    """The loss, and its slope at the output up to a constant."""
    position, work = share.position, share.work
    unpack(example, position)
    read_inputs(position, share.inputs)
    list_difference(share.inputs, share.no_inputs, position, work.added)
    for color in range(2):
        apply_changes(network, work, color, share.no_sums, share.sums)
    chances = winning_chances(output(network, position, share.sums, work.activations))
    error = chances - winning_chances(example.score)
    return error * error, error * chances * (1 - chances)


@compiled
def back_through_head(head: RealHead, slopes: RealHead, share: Share, slope: Float32) -> None:
    """From the output to the first layer's sums."""
    layers, per_weight = share.work.activations, float32(1 / (1 << WEIGHT_BITS))
    for unit in range(SECOND):
        value = layers.second[unit]
        slopes.last_weights[unit] += slope * per_weight * float32(value)
        is_free = float32((value > 0) & (value < HEAD_ONE))
        share.second_slopes[unit] = slope * per_weight * head.last_weights[unit] * is_free
    second = load_32(share.second_slopes, 0)
    store(slopes.second_biases, 0, load_32(slopes.second_biases, 0) + second)

    for unit in range(FIRST):
        value, total = layers.first_sums[unit], slope * float32(unit == 0)
        steepness = (
            per_weight * float32((value > 0) & (value < HEAD_ONE)),
            float32(2 / (1 << SQUARE_BITS)) * float32(value * (abs(value) < HEAD_ONE)),
        )
        for half in range(2):
            at = (half * FIRST + unit) * SECOND
            gain = second * layers.first[half * FIRST + unit]
            store(slopes.second_weights, at, load_32(slopes.second_weights, at) + gain)
            total += steepness[half] * sum_of_lanes(load_32(head.second_weights, at) * second)
        share.first_slopes[unit] = total
    store(slopes.first_biases, 0, load_16(slopes.first_biases, 0) + load_16(share.first_slopes, 0))


@inlined
def file_deltas(share: Share, unit: int, own: int, partners: int) -> None:
    """For a strip of units, whose sums start at `own`, and whose partners' at `partners`."""
    sums = share.sums.by_color
    is_free = clip(load_64(sums, own) * -1 + HIDDEN_ONE, 0, 1)
    steepness = clip(load_64(sums, partners), 0, HIDDEN_ONE) * is_free
    rounded = steepness * load_64(share.product_slopes, 0) + (1 << SLOPE_BITS - 1) >> SLOPE_BITS
    deltas = to_int8(clip(rounded, -127, 127))
    store(share.deltas[unit // STRIP, share.sides].of, 0, deltas)


@compiled
def back_through_pairs(
    width: int, head: RealHead, slopes: RealHead, share: Share, side: int
) -> None:
    """From the first layer's sums to one side's deltas. Only pairs that are awake have slopes."""
    first, sums, pairs = load_16(share.first_slopes, 0), share.sums.by_color, width >> 1
    for start in range(0, pairs, STRIP):
        left = (share.position.turn ^ side) * width + start
        is_awake = clip(load_64(sums, left), 0, 1) * clip(load_64(sums, left + pairs), 0, 1)
        store(share.product_slopes, 0, blank_words())
        for lane in squares(nonzero_lanes(is_awake)):
            product = side * pairs + start + lane
            gain, at = first * share.work.activations.products[product], product * FIRST
            store(slopes.first_weights, at, load_16(slopes.first_weights, at) + gain)
            slope = sum_of_lanes(load_16(head.first_weights, at) * first)
            scaled = round(slope * share.pair_scales[start + lane])
            share.product_slopes[lane] = scaled = max(-MAX_SLOPE, min(scaled, MAX_SLOPE))
            share.pair_shortfalls[start + lane] += TYPICAL_SLOPE - abs(scaled)
        file_deltas(share, start, left, left + pairs)
        file_deltas(share, start + pairs, left + pairs, left)


@compiled
def note_rows(share: Share, color: int) -> None:
    rows, count = share.work.added, share.side_starts[share.sides]
    for index in range(rows.length):
        share.rows_on[count + index] = rows.by_color[color, index]
    share.sides += 1
    share.side_starts[share.sides] = count + rows.length


@compiled
def sort_by_row(share: Share) -> None:
    """A counting sort. The optimiser can then sum each row's deltas in registers."""
    starts = share.row_starts
    for row in range(len(starts)):
        starts[row] = 0
    for index in range(share.side_starts[share.sides]):
        starts[share.rows_on[index] + 2] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for side in range(share.sides):
        for index in range(share.side_starts[side], share.side_starts[side + 1]):
            row = share.rows_on[index] + 1
            share.sides_with_row[starts[row]] = side
            starts[row] += 1


@entry_point
def find_slopes(
    network: Network,
    heads: Array[RealHead],
    share: Share,
    batch: Array[Example],
    threshold: float,
    seed: int,
) -> float:
    """Takes up to MAX_BATCH examples there and back, and returns their total loss.

    An example with a slope under `threshold` goes back only by chance, but then counts as if its
    slope were that large. That spares most of the work, and is right on average.
    """
    random.seed(seed)  # each thread has a generator, and any thread may get this share
    total = share.total_slope = 0.0
    share.sides = 0
    for index in range(len(batch)):
        loss, slope = forward(network, share, batch[index])
        total += loss
        share.total_slope += abs(slope)
        size = abs(slope) / threshold
        if size > random.random():
            head = head_of(share.position)
            slopes = share.head_slopes[head]
            back_through_head(heads[head], slopes, share, math.copysign(max(size, 1), slope))
            for side in range(2):
                back_through_pairs(network.width, heads[head], slopes, share, side)
                note_rows(share, share.position.turn ^ side)
    sort_by_row(share)
    return total


@entry_point
def find_losses(
    network: Network, share: Share, examples: Array[Example], losses: Array[float]
) -> None:
    for index in range(len(examples)):
        losses[index] = forward(network, share, examples[index])[0]
