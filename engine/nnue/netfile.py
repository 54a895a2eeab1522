"""The network file: a header, the weights and a checksum. docs/network.md has the layout."""

import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from secateur.engine.board.pieces import KING, NO_FEATURE, NO_PIECE
from secateur.engine.nnue.inputs import KING_BUCKETS, MAX_ATTACKS, PIECE_ROWS, ROWS
from secateur.engine.nnue.network import (
    CENTIPAWNS_PER_ONE,
    FIRST,
    HEAD_ONE,
    HEADS,
    MAX_WIDTH,
    SECOND,
    WIDTH_STEP,
    Network,
)

Networks = np.recarray[Any, Any]  # an array that holds one `Network`
Layer = np.ndarray[Any, Any]

DEFAULT_NETWORK = Path(__file__).with_name("default.net")
MAGIC = b"SECATNET"
VERSION = 2
HEADER = struct.Struct("<8sHHHH")  # magic, version, inputs, hidden units, heads
CHECKSUM = struct.Struct("<I")
# By version: the inputs, and the numbers of hidden units that it can have.
SIZES = {
    1: (NO_FEATURE, range(WIDTH_STEP, MAX_WIDTH // 2 + 1, WIDTH_STEP)),
    2: (ROWS, range(WIDTH_STEP, MAX_WIDTH + 1, WIDTH_STEP)),
}

MAX_HIDDEN_SUM, ROW_LIMIT = 2**15 - 1, 127
# Each layer's largest weight, in the order of the file.
LIMITS = {
    "piece_weights": MAX_HIDDEN_SUM,
    "attack_weights": ROW_LIMIT,
    "first_weights": 127,
    "second_weights": 127,
    "first_biases": 1 << 20,
    "second_biases": 1 << 20,
    "last_weights": 2047,
}


def blank_network(width: int) -> Networks:
    network = Network.zeros(1)
    network["width"] = width
    return network


def rows_of(network: Networks, field: str = "rows") -> Layer:
    """A writable view, by row and then by hidden sum."""
    weights, width = np.asarray(network[field][0]), network["width"][0]
    return weights[: len(weights) // MAX_WIDTH * width].reshape(-1, width)


def head_layers_of(network: Networks) -> dict[str, Layer]:
    """Writable views, by head first."""
    heads = network["heads"][0]
    layers = {name: heads[name] for name in heads.dtype.names}
    return layers | {"first_weights": heads["first_weights"][:, : network["width"][0] // 4]}


def layers_of(network: Networks) -> dict[str, Layer]:
    """A copy of the weights, as a file has them."""
    pieces, attacks = np.split(rows_of(network), [PIECE_ROWS])
    layers = {"piece_weights": pieces + rows_of(network, "excess"), "attack_weights": attacks}
    return {name: layer.copy() for name, layer in (layers | head_layers_of(network)).items()}


def network_of(layers: Mapping[str, Layer]) -> Networks:
    pieces = layers["piece_weights"]
    network, small = blank_network(pieces.shape[1]), pieces.clip(-ROW_LIMIT, ROW_LIMIT)
    rows = rows_of(network)
    rows[:PIECE_ROWS], rows[PIECE_ROWS:] = small, layers["attack_weights"]
    if (small != pieces).any():
        network["has_excess"], rows_of(network, "excess")[:] = True, pieces - small
    for name, layer in head_layers_of(network).items():
        layer[...] = layers[name]
    return network


def grouped(weights: Layer) -> Layer:
    """From [head, input, unit] to the order in which a head keeps them."""
    heads, inputs, units = weights.shape
    return weights.reshape(heads, inputs // 4, 4, units).swapaxes(2, 3)


def ungrouped(weights: Layer) -> Layer:
    heads, _, units, _ = weights.shape
    return weights.swapaxes(2, 3).reshape(heads, -1, units)


def largest_hidden_sum(layers: Mapping[str, Layer]) -> int:
    """A size that no position can make a sum pass, even with 64 pieces."""
    pieces = np.abs(layers["piece_weights"]).reshape(KING_BUCKETS, NO_PIECE, -1).max((0, 2))
    *others, our_king, their_king = pieces.tolist()
    attacks = MAX_ATTACKS * int(np.abs(layers["attack_weights"]).max())
    return int(62 * max(others) + our_king + their_king + attacks)


def write_network(path: Path | str, network: Networks) -> None:
    width = network["width"][0]
    layers = np.array(tuple(layers_of(network).values()), _format_2(width))
    data = HEADER.pack(MAGIC, VERSION, ROWS, width, HEADS) + layers.tobytes()
    Path(path).write_bytes(data + CHECKSUM.pack(zlib.crc32(data)))


def read_network(path: Path | str) -> Networks:
    """Raises a ValueError that names the file and the cause, unless the network is safe to use."""
    try:
        with Path(path).open("rb") as file:
            # No valid file is this long, and a wrong path must not fill the memory.
            layers = _parse(file.read(2 * Network.dtype.itemsize))
        _check_range(layers)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot load the network {path}: {cause}") from None
    return network_of(layers)


def _format_1(units: int) -> np.dtype[Any]:
    return np.dtype(
        [
            ("feature_weights", "<i2", (NO_FEATURE, units)),
            ("hidden_biases", "<i2", units),
            ("output_weights", "i1", (HEADS, 2, units)),
            ("output_biases", "<i2", HEADS),
        ]
    )


def _format_2(width: int) -> np.dtype[Any]:
    return np.dtype(
        [
            ("piece_weights", "<i2", (PIECE_ROWS, width)),
            ("attack_weights", "i1", (ROWS - PIECE_ROWS, width)),
            ("first_weights", "i1", (HEADS, width // 4, FIRST, 4)),
            ("second_weights", "i1", (HEADS, 2 * FIRST // 4, SECOND, 4)),
            ("first_biases", "<i4", (HEADS, FIRST)),
            ("second_biases", "<i4", (HEADS, SECOND)),
            ("last_weights", "<i4", (HEADS, SECOND)),
        ]
    )


def _parse(data: bytes) -> dict[str, Layer]:
    if len(data) < HEADER.size or not data.startswith(MAGIC):
        raise ValueError("it is not a Secateur network file")
    _, version, inputs, units, heads = HEADER.unpack_from(data)
    if version not in SIZES:
        raise ValueError(f"its format is version {version}, and this engine reads 1 to {VERSION}")
    known_inputs, widths = SIZES[version]
    if (inputs, heads) != (known_inputs, HEADS) or units not in widths:
        raise ValueError(
            f"it has {inputs} inputs, {units} hidden units and {heads} heads, not {known_inputs}, "
            f"a multiple of {WIDTH_STEP} up to {widths[-1]}, and {HEADS}"
        )

    layout = _format_1(units) if version == 1 else _format_2(units)
    end = HEADER.size + layout.itemsize
    if len(data) != end + CHECKSUM.size:
        raise ValueError(f"it is damaged: its length is not {end + CHECKSUM.size} bytes")
    if data[end:] != CHECKSUM.pack(zlib.crc32(memoryview(data)[:end])):
        raise ValueError("it is damaged: its checksum does not match")

    stored = np.frombuffer(data, layout, 1, HEADER.size)[0]
    return _converted(stored) if version == 1 else {name: stored[name] for name in LIMITS}


def _converted(old: Any) -> dict[str, Any]:
    """A squared unit of format 1 is a pair of equal ones, and its output is our skipping unit."""
    rows, units = old["feature_weights"].astype(np.int32), len(old["hidden_biases"])
    rows.reshape(KING + 1, 2, 64, units)[KING, 0] += old["hidden_biases"]  # it is always there
    weights, biases = np.zeros((HEADS, 2 * units, FIRST), np.int8), np.zeros((HEADS, FIRST))
    weights[:, :, 0] = old["output_weights"].reshape(HEADS, -1)
    biases[:, 0] = np.round(old["output_biases"] * (HEAD_ONE / CENTIPAWNS_PER_ONE))
    return dict.fromkeys(LIMITS, 0) | {
        "piece_weights": np.tile(rows, (KING_BUCKETS, 2)),
        "first_weights": grouped(weights),
        "first_biases": biases,
    }


def _check_range(layers: Mapping[str, Layer]) -> None:
    for name, limit in LIMITS.items():
        if np.min(layers[name]) < -limit or np.max(layers[name]) > limit:
            raise ValueError(f"its {name.replace('_', ' ')} exceed {limit} and could overflow")
    if largest_hidden_sum(layers) > MAX_HIDDEN_SUM:
        raise ValueError("its weights are so large that a hidden sum could overflow")
