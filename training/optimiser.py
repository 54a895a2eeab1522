"""One step of training: AdamW, on real-valued weights whose rounded copies are the network."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from secateur.engine.board.pieces import NO_FEATURE
from secateur.engine.nnue.inputs import PIECE_ROWS
from secateur.engine.nnue.netfile import (
    LIMITS,
    Layer,
    Networks,
    blank_network,
    grouped,
    head_layers_of,
    rows_of,
    ungrouped,
)
from secateur.engine.nnue.network import FIRST, HEAD_ONE, HEADS, HIDDEN_ONE, MAX_WIDTH, WEIGHT_BITS
from training.gradient import STRIP, TYPICAL_SLOPE, RealHead, Share, find_slopes
from training.pool import WHOLE, Example, Records
from training.row_optimiser import (
    FAMILY_OF,
    MEAN_RATE,
    MEMBERS,
    OUR_KING,
    VARIANCE_RATE,
    WEIGHT_DECAY,
    Strip,
    publish_strip,
    step_strip,
)

Map = Callable[..., Iterable[Any]]  # as `map` is, on one thread or several

HEAD_RATE = 0.4  # of the rate. A head's inputs are dense, so its steps add up to more.
THRESHOLD = 2.25  # times the mean slope
HEAD_LAYERS = RealHead.dtype.names or ()


def _by_layer(values: Callable[[str], float]) -> Layer:
    """A head that has one value throughout each layer, as a flat array."""
    head = RealHead.zeros(1)
    for name in HEAD_LAYERS:
        head[name] = values(name)
    return _flat(head).ravel()


def _flat(heads: Layer) -> Layer:
    return np.asarray(heads).view(np.uint8).view(np.float32).reshape(len(heads), -1)


# The integer that stands for 1.0. Rates are given in those terms.
HEAD_UNITS = _by_layer(lambda name: HEAD_ONE if "biases" in name else 1 << WEIGHT_BITS)
HEAD_LIMITS = _by_layer(LIMITS.__getitem__)


def random_network(width: int, random: np.random.Generator) -> Networks:
    """Starts with most units awake, and with all heads alike."""
    network = blank_network(width)
    layers = head_layers_of(network)
    pieces = rows_of(network)[:PIECE_ROWS].reshape(-1, NO_FEATURE, width)
    pieces[:] = random.normal(0, 0.03 * HIDDEN_ONE, pieces.shape[1:]).round()
    pieces[:, 64 * OUR_KING : 64 * (OUR_KING + 1)] += HIDDEN_ONE // 8
    for name, spread in (("first_weights", 0.06), ("second_weights", 0.2), ("last_weights", 0.2)):
        layers[name][:] = random.normal(0, spread * 2**WEIGHT_BITS, layers[name].shape[1:]).round()
    layers["first_biases"][:, 1:] = layers["second_biases"][:] = HEAD_ONE // 8
    return network


class Optimiser:
    def __init__(self, network: Networks, threads: int = 1) -> None:
        self.network, self.shares = network, Share.zeros(threads)
        self._strips, self._rounded_heads = (
            Strip.zeros(network["width"][0] // STRIP),
            RealHead.zeros(HEADS),
        )
        network["has_excess"], rows_of(network, "excess")[:] = False, 0  # clips rows to bytes
        self._set_rows(rows_of(network).astype(np.float32))
        layers = head_layers_of(network)
        for name in HEAD_LAYERS:
            is_grouped = layers[name].ndim == 4
            layer = ungrouped(layers[name]) if is_grouped else layers[name]
            self._rounded_heads[name][:, : layer.shape[1]] = layer

        # Weights, mean slopes and variances. The last head is the family of the others.
        self._heads = np.zeros((3, HEADS + 1, len(HEAD_UNITS)), np.float32)
        self._heads[0, HEADS] = _flat(self._rounded_heads).mean(0)
        self._heads[0, :HEADS] = _flat(self._rounded_heads) - self._heads[0, HEADS]
        # Between these is room for the first weights of a wider network.
        self._head_spans = slice(FIRST * network["width"][0]), slice(FIRST * MAX_WIDTH, None)
        self._steps, self._mean_slope = np.array(0), np.array(0.01)
        self._pair_scales = np.full_like(self.shares.pair_scales[0], 1)
        # All that a checkpoint must keep.
        self.state: dict[str, Layer] = {
            "strips": np.asarray(self._strips).view(np.uint8),
            "heads": self._heads,
            "steps": self._steps,
            "mean_slope": self._mean_slope,
            "pair_scales": self._pair_scales,
        }

    @property
    def steps(self) -> int:
        return int(self._steps)

    def _set_rows(self, rows: Layer) -> None:
        families = np.zeros((self._strips.families.shape[1], rows.shape[1]), np.float32)
        np.add.at(families, FAMILY_OF, rows)
        families /= np.bincount(FAMILY_OF).clip(min=1)[:, None]
        own = (rows - families[FAMILY_OF])[np.asarray(MEMBERS)]
        for parts, weights in ((self._strips.rows, own), (self._strips.families, families)):
            parts["weights"] = weights.reshape(len(weights), -1, STRIP).swapaxes(0, 1)

    def step(self, pool: Records, batch: Layer, rate: float, run: Map = map) -> float:
        """Learns from those of the pool's examples, and returns their mean loss."""
        network, shares = self.network[0], self.shares
        shares.pair_scales = self._pair_scales
        threshold = THRESHOLD * float(self._mean_slope)

        def find(share: Any, part: Layer, seed: int) -> float:
            examples = np.asarray(pool).view(WHOLE).take(part)
            order = examples.view(Example.dtype)["kind"].argsort(kind="stable")
            examples = examples.take(order).view(Example.dtype)
            return find_slopes(network, self._rounded_heads, share, examples, threshold, seed)

        seeds = range(self.steps * len(shares), (self.steps + 1) * len(shares))
        loss = sum(run(find, shares, np.array_split(batch, len(shares)), seeds))
        list(
            run(
                lambda at: step_strip(network, self._strips[at], at, shares, rate),
                range(len(self._strips)),
            )
        )
        self._steps += 1
        self._step_heads(HEAD_RATE * rate)

        self._mean_slope += 0.1 * (shares.total_slope.sum() / len(batch) - self._mean_slope)
        shortfalls = shares.pair_shortfalls.sum(0) / (TYPICAL_SLOPE * len(batch))
        self._pair_scales[:] = (self._pair_scales * np.exp(shortfalls.clip(-1, 1) / 2)).clip(
            max=1000
        )
        shares.pair_shortfalls = 0
        return float(loss / len(batch))

    def publish(self) -> None:
        """Brings the whole network up to date with the real-valued weights."""
        for number, strip in enumerate(self._strips):
            publish_strip(self.network[0], strip, number)
        self._publish_heads()

    def _step_heads(self, rate: float) -> None:
        for span in self._head_spans:
            weights, means, variances = self._heads[:, :, span]
            slopes = np.zeros_like(weights)
            for share in self.shares:
                found = _flat(share.head_slopes)[:, span]
                slopes[:HEADS] += found
                found.fill(0)
            slopes[HEADS] = slopes.sum(0)
            slopes += 1e-9  # lest idle weights' averages become subnormal numbers, which are slow

            means += MEAN_RATE * (slopes - means)
            variances += max(VARIANCE_RATE, 1 / self.steps) * (slopes * slopes + 1e-9 - variances)
            steps = HEAD_UNITS[span] * means / np.sqrt(variances)
            weights -= rate * (steps + WEIGHT_DECAY * weights)
        self._publish_heads()

    def _publish_heads(self) -> None:
        for span in self._head_spans:
            weights, limits = self._heads[0, :, span], HEAD_LIMITS[span]
            summed = (weights[:HEADS] + weights[HEADS]).clip(-limits, limits)
            weights[:HEADS] = summed - weights[HEADS]
            np.rint(summed, out=_flat(self._rounded_heads)[:, span])
        for name, layer in head_layers_of(self.network).items():
            rounded = self._rounded_heads[name]
            layer[...] = (grouped(rounded) if rounded.ndim == 3 else rounded)[:, : layer.shape[1]]
