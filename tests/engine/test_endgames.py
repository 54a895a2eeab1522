"""Endings without tablebases."""

from itertools import islice
from random import Random

import chess
import chess.syzygy
import pytest

from benchmarks.endings import DRAWN, WON, misjudged, play_out, random_board, sample
from secateur import Engine
from secateur.engine.board.fen import read_fen
from secateur.engine.driver.limits import Limits
from secateur.engine.driver.options import Options
from secateur.engine.endgames import WON_ENDING

SHORT = Limits(nodes=30_000)


def reflections(fen):
    board = read_fen(fen)
    return [
        each
        for half in (board, board.transform(chess.flip_horizontal))
        for each in (half, half.mirror())
    ]


@pytest.mark.parametrize("evaluator", ["network", "tables"])
@pytest.mark.parametrize(
    "fen",
    [
        "7k/8/8/7P/8/8/4B3/6K1 w - - 0 1",  # the wrong bishop
        "7k/8/8/7P/7P/7P/2B1B3/6K1 w - - 0 1",  # however many
        "7k/8/8/7P/7P/8/8/6K1 w - - 0 1",
        "k7/P7/8/1N6/8/8/8/6K1 w - - 0 1",
        "8/Bk6/1P6/8/8/8/8/6K1 w - - 0 1",
        "3Q3K/8/8/8/8/8/p7/k7 w - - 0 1",
        "3Q3K/8/8/8/8/8/2p5/1k6 w - - 0 1",
        "8/8/8/4k3/8/8/3NN3/4K3 w - - 0 1",
        "8/8/2n5/4k3/8/8/3B4/4K3 w - - 0 1",
        "8/8/4k3/8/4K3/4P3/8/8 w - - 0 1",  # Black has the opposition
        "K7/8/8/8/8/3kp3/8/7R w - - 0 1",
    ],
)
def test_a_book_draw_scores_exactly_nothing(engine, evaluator, fen):
    engine.configure(Options(evaluator=evaluator))
    assert [engine.search(board, SHORT).score for board in reflections(fen)] == [0] * 4


@pytest.mark.parametrize(
    "fen",
    [
        "7k/8/8/7P/8/8/3B4/6K1 w - - 0 1",  # the right bishop
        "7k/8/8/7P/8/8/3BB3/6K1 w - - 0 1",
        "7k/8/8/7P/8/6P1/4B3/6K1 w - - 0 1",
        "8/4k3/8/6KP/8/1B6/8/8 b - - 0 1",  # the king is kept from the corner
        "k7/8/P7/1N6/8/8/8/6K1 w - - 0 1",
        "3Q4/8/8/8/8/1K6/p7/k7 w - - 0 1",
        "3Q3K/8/8/8/8/8/1p6/k7 w - - 0 1",
        "8/8/4k3/8/4K3/4P3/8/8 b - - 0 1",
        "8/8/8/8/3kp3/8/8/4K2R w - - 0 1",
    ],
)
def test_its_near_neighbour_is_still_won(engine, fen):
    winners_turn = 1 if read_fen(fen).turn == chess.WHITE else -1
    assert all(winners_turn * engine.search(each, SHORT).score > 200 for each in reflections(fen))


def test_a_queen_against_two_minor_pieces_is_not_scaled_down_to_a_draw(engine):
    engine.configure(Options(evaluator="tables"))
    assert engine.evaluate(read_fen("8/8/3bk3/4n3/8/8/8/1Q2K3 w - - 0 1")) > 150
    assert 0 < engine.evaluate(read_fen("8/8/3rk3/8/8/8/8/1RB1K3 w - - 0 1")) < 60


def test_a_won_game_is_not_traded_into_the_wrong_bishop(engine):
    board = read_fen("8/2K3k1/5rB1/7P/8/5R2/8/8 w - - 0 1")
    assert engine.search(board, Limits(nodes=200_000)).move.uci() == "h5h6"


def test_a_lone_pawn_wins_exactly_when_its_moves_say_so(engine):
    def wins(board):
        if board.pawns:
            return abs(engine.evaluate(board)) >= WON_ENDING
        is_safe = not any(board.generate_legal_captures()) and not board.is_stalemate()
        return bool(board.queens | board.rooks) and is_safe

    def wins_after(board, move):
        child = board.copy()
        child.push(move)
        return wins(child)

    random, results = Random(1), set()
    for _ in range(600):
        board = random_board("KPvK", random)
        verdict = any if board.turn == chess.WHITE else all
        assert wins(board) == verdict(wins_after(board, move) for move in board.legal_moves)
        results.add(wins(board))
    assert results == {True, False}


@pytest.mark.parametrize("ending", ["KPvK", "KPvKP", "KRvKP"])
def test_the_tablebases_agree(warm_engine, shared, ending):
    with chess.syzygy.open_tablebase(shared / "syzygy") as tables, Engine() as engine:
        boards = [
            *islice(sample(tables, ending, DRAWN), 8),
            *islice(sample(tables, ending, WON), 8),
        ]
        assert len(misjudged(engine, tables, boards, 100_000)) <= 1


def test_a_long_win_of_queen_against_rook_fits_in_fifty_moves(warm_engine, shared):
    board = chess.Board("1K6/8/8/3k4/7r/8/8/1Q6 w - - 0 60")  # 24 moves from winning the rook
    with chess.syzygy.open_tablebase(shared / "syzygy") as tables, Engine() as engine:
        assert play_out(engine, tables, board, 100_000)
