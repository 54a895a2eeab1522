"""The hints for quiet moves, against python-chess's attackers."""

import chess
import pytest
from hypothesis import given
from positions import boards

from secateur.engine import parameters as p
from secateur.engine.board.convert import encode_move, write_position
from secateur.engine.board.movegen import generate_moves
from secateur.engine.hints import find_hints, hint_for
from secateur.engine.jit.decorators import entry_point
from secateur.engine.movepicker import find_shields
from secateur.engine.nnue.inputs import read_inputs
from secateur.engine.state import Frame

RANKS = dict(zip(chess.PIECE_TYPES, (0, 1, 1, 2, 3, 4), strict=True))


@entry_point
def hint_in(frame: Frame, move: int) -> int:
    position, inputs = frame.position, frame.accumulator.inputs
    generate_moves(position, frame.legal)
    read_inputs(position, inputs)
    find_hints(position, frame.legal, inputs, frame.picker.hints)
    return hint_for(position, frame.picker.hints, find_shields(position), move)


def hinted(board, move):
    frame = Frame.new()
    write_position(board, frame.position)
    return hint_in(frame, encode_move(board, move)), frame.picker.hints


def has_lesser_attacker(board, piece_type, square):
    attackers = board.attackers(not board.turn, square)
    return any(RANKS[board.piece_type_at(other)] < RANKS[piece_type] for other in attackers)


@given(boards().filter(lambda board: not board.is_check()))
def test_a_man_is_endangered_by_a_lesser_attacker_or_for_want_of_a_defender(board):
    expected = [
        square
        for square, piece in board.piece_map().items()
        if piece.color == board.turn
        and board.is_attacked_by(not board.turn, square)
        and (
            has_lesser_attacker(board, piece.piece_type, square)
            or not board.is_attacked_by(board.turn, square)
        )
    ]
    _, hints = hinted(board, chess.Move(board.king(board.turn), chess.E4))
    assert int(hints.endangered) == int(chess.SquareSet(expected))


@pytest.mark.parametrize(
    ("fen", "move", "expected"),
    [
        ("7k/8/8/8/8/8/8/KN6 w - - 0 1", "b1c3", 0),
        ("7k/8/8/8/8/8/8/KR6 w - - 0 1", "b1b8", p.CHECK_BONUS),
        ("7k/8/8/8/3p4/8/1P6/KN6 w - - 0 1", "b1c3", -p.PIECE_LOSS_PENALTY),
        ("2r4k/8/8/8/8/8/8/KN6 w - - 0 1", "b1c3", -p.PIECE_LOSS_PENALTY),
        ("2r4k/8/8/8/8/8/1P6/KN6 w - - 0 1", "b1c3", 0),
        ("2r4k/8/8/8/8/8/8/KN2B3 w - - 0 1", "b1c3", 0),
        ("7k/8/8/8/3p4/8/2P5/K7 w - - 0 1", "c2c3", -p.PAWN_LOSS_PENALTY),
        ("7k/8/2p5/3r4/8/8/8/KN6 w - - 0 1", "b1c3", p.THREAT_BONUS),
        ("7k/8/8/3p4/8/8/8/KN6 w - - 0 1", "b1c3", p.THREAT_BONUS),
        ("7k/8/2p5/3p4/8/8/8/KN6 w - - 0 1", "b1c3", 0),
        ("1r5k/8/8/8/8/8/8/1N5K w - - 0 1", "b1c3", p.ESCAPE_BONUS),
        ("4r2k/8/8/8/4P3/8/8/KN6 w - - 0 1", "b1c3", p.GUARD_BONUS),
    ],
)
def test_each_hint_for_either_colour(fen, move, expected):
    board, move = chess.Board(fen), chess.Move.from_uci(move)
    mirrored = chess.Move(*map(chess.square_mirror, (move.from_square, move.to_square)))
    assert hinted(board, move)[0] == hinted(board.mirror(), mirrored)[0] == expected
