"""AdamW for the first layer, whose millions of weights would otherwise take most of the time.

A row moves only in batches that use it, and a strip of a row shares one estimate of variance.
Each row is the sum of its own weights and those of its family (a factoriser), so that a rare
input starts from what its relatives have learnt.
"""

import math

import numpy as np

from secateur.engine.board.pieces import KING, NO_FEATURE, WHITE
from secateur.engine.jit.decorators import compiled, entry_point, inlined
from secateur.engine.jit.intrinsics import keep_rolled, prefetch
from secateur.engine.jit.records import Array, Record, UInt16, shape, table
from secateur.engine.jit.vectors import clip, store, sum_of_lanes, to_int8, to_int16, to_real, zeros
from secateur.engine.nnue.inputs import ATTACK_ROWS, PIECE_ROWS, ROWS
from secateur.engine.nnue.netfile import ROW_LIMIT
from secateur.engine.nnue.network import HIDDEN_ONE, Network, load_64
from training.casts import float32
from training.gradient import STRIP, Float32, Share, blank_words

MEAN_RATE, VARIANCE_RATE = 0.1, 0.005
WEIGHT_DECAY = 0.03
PREFETCH_DISTANCE = 48
OUR_KING = 2 * KING + WHITE
DELTAS_IN_16_BITS = 256

blank_reals = zeros(STRIP, np.float32)


def _family_of(row: int) -> int:
    """A piece in all king buckets, or an attack on all squares. Our king's family is the bias."""
    if row >= PIECE_ROWS:
        return NO_FEATURE + (row - PIECE_ROWS) // 64
    feature = row % NO_FEATURE
    return feature & ~63 if feature >> 6 == OUR_KING else feature


FAMILIES = NO_FEATURE + ATTACK_ROWS // 64
FAMILY_OF = np.array([_family_of(row) for row in range(ROWS)])
MEMBERS = table(np.argsort(FAMILY_OF, kind="stable"), np.int32)
FAMILY_STARTS = table(np.searchsorted(np.sort(FAMILY_OF), range(FAMILIES + 1)), np.int32)


class Part(Record):
    """One strip of one row."""

    weights: Array[Float32] = shape(STRIP)
    means: Array[Float32] = shape(STRIP)
    variance: Float32
    steps: Float32


class Strip(Record):
    rows: Array[Part] = shape(ROWS)  # in the order of MEMBERS
    families: Array[Part] = shape(FAMILIES)
    slopes: Array[Float32] = shape(2, STRIP)  # of a row, and of its family
    moved: Array[UInt16] = shape(ROWS)


@inlined
def gather_slopes(strip: Strip, shares: Array[Share], number: int, row: int) -> bool:
    """Sums the deltas of the sides that have the row, and says whether there were any."""
    total, is_used = blank_reals(), False
    for index in range(len(shares)):
        share = shares[index]
        end = share.row_starts[row + 1]
        for start in range(share.row_starts[row], end, DELTAS_IN_16_BITS):
            sums, is_used = blank_words(), True
            for place in range(start, min(start + DELTAS_IN_16_BITS, end)):
                keep_rolled()
                prefetch(share.deltas[number, share.sides_with_row[place + PREFETCH_DISTANCE]])
                sums += to_int16(load_64(share.deltas[number, share.sides_with_row[place]].of, 0))
            total += to_real(sums)
    store(strip.slopes, 0, total)
    return is_used


@inlined
def move(part: Part, strip: Strip, which: int, rate: Float32) -> None:
    slopes = load_64(strip.slopes, which * STRIP)
    part.steps += float32(1)
    # The first few variances are plainly averaged.
    share = max(float32(VARIANCE_RATE), float32(1) / part.steps)
    part.variance += share * (sum_of_lanes(slopes * slopes) / float32(STRIP) - part.variance)
    means = load_64(part.means, 0) * (1 - MEAN_RATE) + slopes * MEAN_RATE
    step = rate * float32(HIDDEN_ONE) / math.sqrt(part.variance + float32(1))
    store(part.means, 0, means + 1e-12)  # lest they sink into subnormal numbers, which are slow
    store(part.weights, 0, load_64(part.weights, 0) * (1 - rate * WEIGHT_DECAY) - means * step)


@compiled
def publish(network: Network, strip: Strip, number: int, family: int, member: int) -> None:
    """Writes the rounded sum of a row and its family into the network."""
    own, shared = strip.rows[member].weights, load_64(strip.families[family].weights, 0)
    weights = clip(load_64(own, 0) + shared, -ROW_LIMIT, ROW_LIMIT)
    store(own, 0, weights - shared)
    store(network.rows, MEMBERS[member] * network.width + number * STRIP, to_int8(weights))


@entry_point
def step_strip(
    network: Network, strip: Strip, number: int, shares: Array[Share], rate: Float32
) -> None:
    for family in range(FAMILIES):
        store(strip.slopes, STRIP, blank_reals())
        count = 0
        for member in range(FAMILY_STARTS[family], FAMILY_STARTS[family + 1]):
            if gather_slopes(strip, shares, number, MEMBERS[member]):
                move(strip.rows[member], strip, 0, rate)
                store(strip.slopes, STRIP, load_64(strip.slopes, STRIP) + load_64(strip.slopes, 0))
                strip.moved[count] = member
                count += 1
        if count:
            move(strip.families[family], strip, 1, rate)
        for index in range(count):
            publish(network, strip, number, family, strip.moved[index])


@entry_point
def publish_strip(network: Network, strip: Strip, number: int) -> None:
    """Lets the rows that no batch has used of late catch up with their families."""
    for family in range(FAMILIES):
        for member in range(FAMILY_STARTS[family], FAMILY_STARTS[family + 1]):
            publish(network, strip, number, family, member)
