"""The network's first layer: for each side, the sum of the rows of all inputs that are on.

A move switches only a few inputs, so one position's sums are made from those of a similar one.
"""

from secateur.engine.board.position import Position
from secateur.engine.jit.decorators import compiled, inlined
from secateur.engine.jit.intrinsics import copy_record, keep_rolled
from secateur.engine.jit.records import Array, Record, shape
from secateur.engine.jit.vectors import loader, prefetcher, store, to_int16
from secateur.engine.nnue.inputs import (
    KING_ZONES,
    Inputs,
    RowList,
    list_difference,
    read_inputs,
    zone_of,
)
from secateur.engine.nnue.network import WIDTH_STEP, Activations, HiddenSums, Network

load = loader(WIDTH_STEP)  # 16-bit lanes, which fill half the registers of NEON or AVX2
prefetch = prefetcher(2 * WIDTH_STEP)  # a whole row of our own network


class Accumulator(Record):
    sums: HiddenSums
    inputs: Inputs


class Workspace(Record):
    """One thread's memory for the network. It must be all zeros when the network is changed."""

    # The refresh cache. A king that enters another zone changes every row of its side, so that
    # side goes on from the last position in which the king was there.
    last_in_zone: Array[Accumulator] = shape(2, KING_ZONES)
    removed: RowList
    added: RowList
    activations: Activations


@inlined
def list_changes(network: Network, before: Inputs, after: Inputs, work: Workspace) -> None:
    list_difference(after, before, after.position, work.added)
    # Rows that are asked for together arrive together. Those to be removed are at hand.
    for index in range(work.added.length):
        keep_rolled()
        for color in range(2):
            prefetch(network.rows, work.added.by_color[color, index] * network.width)
    list_difference(before, after, after.position, work.removed)


@inlined
def apply_changes(
    network: Network, work: Workspace, color: int, before: HiddenSums, after: HiddenSums
) -> None:
    removed, added, width = work.removed, work.added, network.width
    for start in range(0, width, WIDTH_STEP):
        sums = load(before.by_color, color * width + start)
        for index in range(removed.length):
            keep_rolled()
            sums -= to_int16(load(network.rows, removed.by_color[color, index] * width + start))
        for index in range(added.length):
            keep_rolled()
            sums += to_int16(load(network.rows, added.by_color[color, index] * width + start))
        store(after.by_color, color * width + start, sums)
    if network.has_excess:
        apply_excess(network, work, color, after)


@compiled
def apply_excess(network: Network, work: Workspace, color: int, after: HiddenSums) -> None:
    removed, added, width = work.removed, work.added, network.width
    for start in range(0, width, WIDTH_STEP):
        sums = load(after.by_color, color * width + start)
        for index in range(removed.pieces):
            sums -= load(network.excess, removed.by_color[color, index] * width + start)
        for index in range(added.pieces):
            sums += load(network.excess, added.by_color[color, index] * width + start)
        store(after.by_color, color * width + start, sums)


@compiled
def refresh_side(network: Network, work: Workspace, accumulator: Accumulator, color: int) -> None:
    zone = zone_of(accumulator.inputs.position, color)
    last = work.last_in_zone[color, zone]
    list_changes(network, last.inputs, accumulator.inputs, work)
    apply_changes(network, work, color, last.sums, last.sums)
    copy_record(accumulator.inputs, last.inputs)
    for start in range(color * network.width, (color + 1) * network.width, WIDTH_STEP):
        store(accumulator.sums.by_color, start, load(last.sums.by_color, start))


@inlined
def refresh(
    network: Network, work: Workspace, position: Position, accumulator: Accumulator
) -> None:
    read_inputs(position, accumulator.inputs)
    for color in range(2):
        refresh_side(network, work, accumulator, color)


@inlined
def update(
    network: Network, work: Workspace, earlier: Accumulator, accumulator: Accumulator
) -> None:
    """Makes the sums for `accumulator.inputs` from any others: the more alike, the faster."""
    list_changes(network, earlier.inputs, accumulator.inputs, work)
    strays = 0
    for color in range(2):
        zone = zone_of(accumulator.inputs.position, color)
        if zone == zone_of(earlier.inputs.position, color):
            apply_changes(network, work, color, earlier.sums, accumulator.sums)
        else:
            strays |= 1 << color
    for color in range(2):
        if strays >> color & 1:
            refresh_side(network, work, accumulator, color)
