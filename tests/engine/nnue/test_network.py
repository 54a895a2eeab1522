"""The network's integer arithmetic, against plain NumPy."""

import chess
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from network_model import (
    evaluate,
    hidden_sums,
    position_of,
    real_layers,
    real_output,
    rows_on,
    sample_network,
)

from secateur.engine.board.position import Position
from secateur.engine.jit.decorators import entry_point
from secateur.engine.nnue.accumulator import Accumulator, Workspace, update
from secateur.engine.nnue.inputs import MAX_ATTACKS, read_inputs
from secateur.engine.nnue.netfile import (
    DEFAULT_NETWORK,
    LIMITS,
    MAX_HIDDEN_SUM,
    ROW_LIMIT,
    blank_network,
    layers_of,
    network_of,
    read_network,
    write_network,
)
from secateur.engine.nnue.network import MAX_OUTPUT, MAX_WIDTH, Network

STARTS = [
    chess.STARTING_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "1rk3r1/pppppppp/8/8/8/8/PPPPPPPP/1RK3R1 w GBgb - 0 1",
    "6kr/8/8/8/8/8/8/6KR w Hh - 0 1",
]
FULL_BOARD = "qqqqkqqq/qqqqqqqq/pppppppp/pppppppp/PPPPPPPP/PPPPPPPP/QQQQQQQQ/QQQKQQQQ w - - 0 1"
TANGLE = "rnbqkbnr/nbqrnbqr/qrnbqrnb/BNRQBNRQ/bnrqbnrq/QRNBQRNB/NBQRNBQR/RNBQKBNR w - - 0 1"
seeded = settings(max_examples=40)

NETWORK = sample_network(large_weight=200)  # so both rows and excess count
LAYERS = real_layers(NETWORK)


@entry_point
def advance(
    network: Network, work: Workspace, position: Position, before: Accumulator, after: Accumulator
) -> None:
    read_inputs(position, after.inputs)
    update(network, work, before, after)


@st.composite
def games(draw):
    board = chess.Board(draw(st.sampled_from(STARTS)), chess960=True)
    for choice in draw(st.lists(st.integers(0, 255), min_size=10, max_size=60)):
        moves = list(board.legal_moves) + ([] if board.is_check() else [chess.Move.null()])
        if moves:
            board.push(moves[choice % len(moves)])
    return board


def assert_updates_equal_rebuilds(boards):
    work, accumulator, rebuilt = Workspace.new(), Accumulator.new(), Accumulator.new()
    evaluate(NETWORK, boards[0], accumulator)
    for board in boards[1:]:
        updated = Accumulator.new()
        advance(NETWORK[0], work, position_of(board), accumulator, updated)
        evaluate(NETWORK, board, rebuilt)
        assert (updated.sums.by_color == rebuilt.sums.by_color).all(), board.fen()
        accumulator = updated


@seeded
@given(games(), st.integers(1, 3))
def test_updates_equal_rebuilds_through_a_game(game, stride):
    board, boards = game.root(), []
    for move in game.move_stack:
        boards.append(board.copy(stack=False))
        board.push(move)
    assert_updates_equal_rebuilds([*boards[::stride], board])


@pytest.mark.parametrize("fen", STARTS)
def test_updates_equal_rebuilds_for_every_kind_of_move(fen):
    board = chess.Board(fen, chess960=True)
    for move in [*board.legal_moves, chess.Move.null()]:
        after = board.copy()
        after.push(move)
        assert_updates_equal_rebuilds([board, after])


def test_updates_cross_the_limit_on_attacks():
    boards = [chess.Board(fen) for fen in (FULL_BOARD, TANGLE, chess.STARTING_FEN, TANGLE)]
    assert [bool(rows_on(board, chess.WHITE)[1]) for board in boards] == [True, False, True, False]
    assert_updates_equal_rebuilds(boards)
    assert evaluate(NETWORK, boards[1]) == round(real_output(LAYERS, boards[1], np.floor))


@seeded
@given(games())
def test_output_follows_the_real_valued_model(board):
    score = evaluate(NETWORK, board)
    assert score == pytest.approx(real_output(LAYERS, board, np.floor), abs=0.51)
    assert score == pytest.approx(real_output(LAYERS, board), abs=10)


@pytest.mark.parametrize("width", [128, 384, MAX_WIDTH])
def test_any_width_follows_the_model(width):
    network, board = sample_network(width), chess.Board(STARTS[1])
    expected = real_output(real_layers(network), board, np.floor)
    assert evaluate(network, board) == pytest.approx(expected, abs=0.51)


@pytest.mark.parametrize("fen", STARTS)
def test_the_shipped_network_follows_the_model(fen):
    network, board = read_network(DEFAULT_NETWORK), chess.Board(fen, chess960=True)
    expected = real_output(real_layers(network), board, np.floor)
    assert evaluate(network, board) == pytest.approx(expected, abs=0.51)


def test_the_shipped_network_needs_only_the_fast_rows():
    assert not read_network(DEFAULT_NETWORK)["has_excess"]


@seeded
@given(games())
def test_colour_and_wing_make_no_difference(board):
    score = evaluate(NETWORK, board)
    assert evaluate(NETWORK, board.mirror()) == score
    assert evaluate(NETWORK, board.transform(chess.flip_horizontal)) == score


@pytest.mark.parametrize("hidden_sign", [1, -1])
@pytest.mark.parametrize("head_sign", [1, -1])
def test_the_largest_weights_do_not_overflow_on_a_full_board(hidden_sign, head_sign, tmp_path):
    accumulator, board = Accumulator.new(), chess.Board(FULL_BOARD)
    layers = layers_of(blank_network(MAX_WIDTH))
    for name, layer in list(layers.items())[2:]:
        layer[...] = LIMITS[name] * (head_sign if "first" in name else 1)
    layers["piece_weights"][:] = hidden_sign * ((MAX_HIDDEN_SUM - MAX_ATTACKS * ROW_LIMIT) // 64)
    layers["attack_weights"][:] = hidden_sign * ROW_LIMIT
    write_network(tmp_path / "large.net", network_of(layers))
    network = read_network(tmp_path / "large.net")
    score, layers = evaluate(network, board, accumulator), real_layers(network)
    assert len(rows_on(board, chess.WHITE)[1]) > 0.8 * MAX_ATTACKS
    assert (accumulator.sums.by_color == hidden_sums(layers, board).ravel()).all()
    assert score == round(np.clip(real_output(layers, board, np.floor), -MAX_OUTPUT, MAX_OUTPUT))
