"""The network in plain NumPy and python-chess, from docs/network.md, and ways to run ours."""

import chess
import numpy as np

from secateur.engine.board.convert import write_position
from secateur.engine.board.position import Position
from secateur.engine.jit.decorators import entry_point
from secateur.engine.nnue.accumulator import Accumulator, Workspace, refresh
from secateur.engine.nnue.netfile import blank_network, layers_of, network_of, ungrouped
from secateur.engine.nnue.network import Network, output

KING_BUCKETS = [[0, 1, 2, 3], [4, 4, 5, 5], [6] * 4, [6] * 4, *[[7] * 4] * 4]
ONE = 127 * 64


@entry_point
def rebuild(network: Network, work: Workspace, position: Position, into: Accumulator) -> int:
    refresh(network, work, position, into)
    return output(network, position, into.sums, work.activations)


def position_of(board):
    position = Position.new()
    write_position(board, position)
    return position


def evaluate(network, board, accumulator=None):
    into = Accumulator.new() if accumulator is None else accumulator
    return rebuild(network[0], Workspace.new(), position_of(board), into)


def sample_network(width=256, large_weight=0):
    """One piece weight in 37 gains or loses `large_weight`."""
    random, layers = np.random.default_rng(7), layers_of(blank_network(width))
    for name, layer in layers.items():
        limit = 3000 if "biases" in name else 12 if name == "first_weights" else 25
        layer[...] = random.integers(-limit, limit + 1, layer.shape)
    layers["piece_weights"].flat[::74] += large_weight
    layers["piece_weights"].flat[37::74] -= large_weight
    return network_of(layers)


def real_layers(network):
    """With a head's matrices by input, then by unit."""
    return {
        name: (ungrouped(layer) if layer.ndim == 4 else layer).astype(float)
        for name, layer in layers_of(network).items()
    }


def rows_on(board, color):
    flip = (0 if color == chess.WHITE else 56) ^ (7 if board.king(color) % 8 < 4 else 0)
    rank, file = divmod(board.king(color) ^ flip, 8)
    pieces, attacks = [], set()
    for square, piece in board.piece_map().items():
        kind, place = piece.piece_type - 1, 64 * (piece.color != color) + (square ^ flip)
        pieces.append(768 * KING_BUCKETS[rank][file - 4] + 128 * kind + place)
        for origin in board.attackers(chess.WHITE, square) | board.attackers(chess.BLACK, square):
            attacker = 2 * (board.piece_type_at(origin) - 1) + (board.color_at(origin) != color)
            if piece.piece_type != chess.KING:
                attacks.add(128 * (12 * kind + attacker) + place)
    return pieces, [*attacks] if len(attacks) <= 96 else []


def hidden_sums(layers, board):
    """Of the side to move, then of the other."""
    sides = (rows_on(board, color) for color in (board.turn, not board.turn))
    pieces, attacks = layers["piece_weights"], layers["attack_weights"]
    return np.array([pieces[on].sum(0) + attacks[under].sum(0) for on, under in sides])


def real_output(layers, board, rounded=lambda values: values):
    head = min((len(board.piece_map()) - 1) // 4, 7)
    halves = hidden_sums(layers, board).clip(0, 181).reshape(2, 2, -1)
    products = rounded(halves[:, 0] * halves[:, 1] / 256).ravel()
    sums = products @ layers["first_weights"][head] + layers["first_biases"][head]
    first = rounded(np.concatenate([sums.clip(0, ONE) / 64, sums.clip(-ONE, ONE) ** 2 / 2**19]))
    second = (first @ layers["second_weights"][head] + layers["second_biases"][head]).clip(0, ONE)
    return (rounded(second @ layers["last_weights"][head] / 64) + sums[0]) * 200 / ONE
