"""Opening books, and real tablebases where the public ones are at hand."""

import os
import shutil
import struct
from random import Random

import chess
import chess.polyglot
import pytest

from secateur.engine.board.fen import read_fen
from secateur.engine.driver.limits import Limits
from secateur.engine.driver.options import Options
from secateur.engine.driver.scale import TABLEBASE_WIN

A3 = chess.Move.from_uci("a2a3")
QUICK = Limits(nodes=2000)


def write_book(folder, board, move):
    key = chess.polyglot.zobrist_hash(board)
    path = folder / "one move.bin"
    path.write_bytes(struct.pack(">QHHI", key, move.from_square << 6 | move.to_square, 1, 0))
    return str(path)


@pytest.fixture
def book(tmp_path):
    return write_book(tmp_path, chess.Board(), A3)


def test_the_book_never_completes_a_threefold(engine, tmp_path):
    board, back = read_fen("6k1/8/8/8/8/8/8/1Q4K1 b - - 0 1"), chess.Move.from_uci("b2b1")
    for move in ["g8h8", "b1b2", "h8g8", "b2b1", "g8h8", "b1b2", "h8g8"]:
        board.push_uci(move)
    engine.configure(Options(own_book=True, book_file=write_book(tmp_path, board, back)))
    assert engine.search(board, QUICK).move != back
    assert engine.search(board.copy(stack=False), QUICK).move == back


def test_the_book_is_played_until_it_ends(engine, book):
    engine.configure(Options(own_book=True, book_file=book))
    board = chess.Board()
    assert engine.search(board, QUICK).pv == (A3,)
    board.push(A3)
    assert engine.search(board, QUICK).depth > 1


@pytest.mark.parametrize(
    "options", [{}, {"own_book": True, "analyse_mode": True}, {"own_book": True, "multipv": 2}]
)
def test_the_book_is_off_by_default_and_in_analysis(engine, book, options):
    engine.configure(Options(book_file=book, **options))
    assert engine.search(chess.Board(), QUICK).depth > 1


@pytest.mark.parametrize(
    "junk", [b"seventeen bytes..", b"", bytes(160), Random(1).randbytes(4096)], ids=len
)
def test_a_damaged_book_is_refused_and_the_last_one_kept(engine, book, tmp_path, junk):
    engine.configure(Options(own_book=True, book_file=book))
    (tmp_path / "bad.bin").write_bytes(junk)
    with pytest.raises(ValueError, match=r"bad\.bin"):
        engine.configure(Options(own_book=True, book_file=str(tmp_path / "bad.bin")))
    assert engine.search(chess.Board(), QUICK).pv == (A3,)


def test_tablebase_results_are_reported(engine, shared):
    engine.configure(Options(syzygy_path=f"{os.pathsep}{shared / 'syzygy'}"))
    for record in (shared / "syzygy/endgame.epd").read_text().splitlines():
        board, known = chess.Board.from_epd(record)
        line = engine.search(board, Limits(depth=1))
        assert (line.score > 0) - (line.score < 0) == int(known["wdl"] / 2), record


@pytest.mark.parametrize(
    "fen", ["8/8/8/3k4/8/8/8/BN5K w - - 30 1", "8/8/8/3k4/3r4/8/8/Q6K w - - 40 1"]
)
def test_tablebases_win_within_fifty_moves_with_no_search_to_speak_of(engine, shared, fen):
    engine.configure(Options(syzygy_path=str(shared / "syzygy")))
    board = read_fen(fen)
    assert engine.search(board, Limits(depth=1)).score == TABLEBASE_WIN
    while not board.is_game_over(claim_draw=True):
        board.push(engine.search(board, Limits(depth=1)).move)
    assert board.is_checkmate()


def test_missing_and_damaged_tables_leave_the_search_to_itself(engine, shared, tmp_path):
    for name in ("KRvK.rtbw", "KRvK.rtbz"):
        shutil.copyfile(shared / "syzygy" / name, tmp_path / name)
    (tmp_path / "KRvK.rtbz").write_bytes(bytes(8272))
    engine.configure(Options(syzygy_path=str(tmp_path)))
    assert engine.search(read_fen("8/8/8/3k4/8/8/8/Q6K w - - 0 1"), QUICK).tbhits == 0
    with pytest.warns(UserWarning, match="KRvK is damaged"):
        assert engine.search(read_fen("8/8/8/3k4/8/8/8/R6K w - - 0 1"), QUICK).score > 1000


def test_the_public_books_load(engine, shared):
    for name in ("performance.bin", "book_small.bin"):
        engine.configure(Options(own_book=True, book_file=str(shared / "books" / name)))
        assert engine.search(chess.Board(), QUICK).depth == 0


def test_tablebases_leave_every_line_of_a_multipv(engine, shared):
    engine.configure(Options(syzygy_path=str(shared / "syzygy"), multipv=3))
    lines = []
    best = engine.search(read_fen("8/8/8/3k4/8/8/r7/Q6K b - - 0 1"), Limits(depth=2), lines.append)
    assert best.move.uci() == "a2a1"
    assert [line.rank for line in lines[-3:]] == [1, 2, 3]
    assert lines[-3].score > 0 > lines[-1].score


def test_a_rounded_distance_is_no_win(engine, shared):
    engine.configure(Options(syzygy_path=str(shared / "syzygy")))
    assert engine.search(read_fen("8/8/5K2/8/8/2k3b1/7R/8 w - - 98 80"), Limits(depth=8)).score == 0


def test_tablebases_steer_around_a_drawn_trade(engine, shared):
    engine.configure(Options(syzygy_path=str(shared / "syzygy")))
    line = engine.search(read_fen("8/2K3k1/5rB1/7P/8/5R2/8/8 w - - 0 1"), Limits(nodes=1_000_000))
    assert line.move.uci() == "h5h6"
    assert line.score > TABLEBASE_WIN - 100


def test_a_rook_mates_on_a_short_clock(engine, shared):
    engine.configure(Options(syzygy_path=str(shared / "syzygy")))
    board = read_fen("8/8/8/4k3/8/8/8/R3K3 w - - 0 1")
    while not board.is_game_over(claim_draw=True):
        board.push(engine.search(board, Limits(clock=0.5)).move)
    assert board.is_checkmate()


def test_tablebases_hide_no_mate(engine, shared):
    engine.configure(Options(syzygy_path=str(shared / "syzygy")))
    assert engine.search(read_fen("7k/8/5K2/8/8/8/P7/6R1 w - - 80 90"), Limits(mate=2)).mate == 2
