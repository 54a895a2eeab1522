from unittest.mock import Mock

import chess
import pytest
from hypothesis import given, settings
from positions import BACK_RANK, FULL_BOARD, MOST_MOVES, QUEENS, boards, scattered_boards

from secateur.cli.bench import POSITIONS
from secateur.engine.board.fen import read_fen
from secateur.engine.driver.limits import Limits, Mode
from secateur.engine.driver.options import Options
from secateur.engine.minimax import minimax
from secateur.engine.scores import MAX_EVALUATION

EVALUATORS = pytest.mark.parametrize("evaluator", ["network", "tables"])


def after(fen, moves):
    board = read_fen(fen)
    for move in moves.split():
        board.push_uci(move)
    return board


def assert_sound(board, line):
    """The line is legal, stops where the game would, and any mate in it is as long as claimed."""
    board = board.copy()
    for index, move in enumerate(line.pv):
        assert not index or not (board.is_repetition(3) or board.halfmove_clock >= 100)
        assert move in list(board.legal_moves)
        board.push(move)
    if line.mate and board.is_checkmate():
        assert len(line.pv) == (2 * line.mate - 1 if line.mate > 0 else -2 * line.mate)


@settings(max_examples=150)
@given(boards())
def test_every_report_is_a_legal_line(engine, board):
    reports = []
    best = engine.search(board, Limits(nodes=4000), reports.append)
    assert reports[-1] == best
    assert bool(best.pv) == any(board.legal_moves)
    for line in reports:
        assert_sound(board, line)


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("6k1/5ppp/8/8/8/8/8/1R4K1 w - - 0 1", 1),
        ("k7/8/2K5/8/8/8/8/7R w - - 0 1", 2),
        ("k7/8/1K6/8/8/8/8/7R b - - 0 1", -1),
        ("6k1/5ppp/8/8/8/8/8/1R4K1 w - - 99 90", 1),  # mate comes before the fifty-move rule
        ("r6k/6pp/8/6N1/2Q5/8/8/6K1 w - - 0 1", 4),
    ],
)
def test_mate_distance(engine, fen, mate):
    for _ in range(2):  # the second search finds the first one's mates in the table
        line = engine.search(read_fen(fen), Limits(depth=24))
        assert line.mate == mate
        assert after(fen, " ".join(map(str, line.pv))).is_checkmate()
        assert_sound(read_fen(fen), line)


@settings(max_examples=25)
@given(scattered_boards(max_pieces=7))
def test_go_mate_agrees_with_minimax(engine, board):
    is_mate_in_two = minimax(board, 3, lambda _: 0)[0] > MAX_EVALUATION
    assert (engine.search(board, Limits(mate=2)).mate in (1, 2)) == is_mate_in_two


def test_go_mate_finds_what_pruning_hides(engine, shared):
    problems = [read_fen(fen) for fen in (shared / "tactics/mate3.fen").read_text().splitlines()]
    missed = [board for board in problems if not engine.search(board, Limits(depth=5)).mate]
    assert missed
    for board in missed:
        line = engine.search(board, Limits(mate=3, depth=5))
        assert line.mate in (1, 2, 3)
        assert_sound(board, line)


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/3k4/8/8/8/1R4K1 w - - 99 90",
        "8/8/8/3k4/8/8/8/1R4K1 w - - 9999999999999999999999 90",
        "8/8/8/3k4/8/8/8/1B4K1 w - - 0 1",
        "8/8/8/3k4/8/8/8/1N4K1 w - - 0 1",
        "8/8/2b5/3k4/8/8/8/1B1B2K1 w - - 0 1",
        "6k1/6p1/5p2/7Q/8/8/qr3PPP/rr2N1K1 w - - 0 1",  # only perpetual check saves White
    ],
)
def test_draws_score_exactly_zero(engine, fen):
    assert engine.search(read_fen(fen), Limits(depth=12)).score == 0


def test_repetition_counts_the_games_history(engine):
    fen, shuffle = "6k1/8/8/8/8/8/8/1Q4K1 b - - 0 1", "g8h8 b1b2 h8g8 b2b1 "
    back = Limits(depth=6, root_moves=(chess.Move.from_uci("b2b1"),))
    assert engine.search(after(fen, "g8h8 b1b2 h8g8"), back).score > 500
    assert engine.search(after(fen, shuffle + "g8h8 b1b2 h8g8"), back).score == 0
    free = engine.search(after(fen, shuffle + "g8h8 b1b2 h8g8"), Limits(depth=6))
    assert free.score > 500
    assert free.move not in back.root_moves
    saved = engine.search(after(fen, 2 * shuffle), Limits(depth=6))
    assert (saved.score, saved.pv) == (0, (chess.Move.from_uci("g8h8"),))


@pytest.mark.parametrize(
    ("fen", "moves", "is_draw"),
    [
        # The first of the three positions has an en passant capture that is pinned, or is legal.
        ("4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", "d7d5 e1e2 g8h8 e2e1 h8g8 e1e2 g8h8 e2e1", True),
        ("r5k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", "d7d5 e1e2 g8h8 e2e1 h8g8 e1e2 g8h8 e2e1", False),
        # Castling rights set the first apart, and castling itself may be in the history.
        ("6k1/8/8/8/8/8/8/4K2R w K - 0 1", "h1f1 g8g7 f1h1 g7g8 h1f1 g8g7 f1h1", False),
        ("7k/8/8/8/8/8/8/R3K3 w Q - 0 1", "e1c1 h8g8 d1e1 g8h8 e1d1 h8g8 d1e1 g8h8", True),
    ],
)
def test_what_makes_positions_the_same(engine, fen, moves, is_draw):
    board, visits = after(fen, moves), []
    engine.alpha_beta(board, 1, Mode(selective=False, quiescence=False), visits.append)
    drawn = {visit.move for visit in visits if visit.score == 0}
    repeating = set()
    for move in board.legal_moves:
        board.push(move)
        repeating |= {move} if board.is_repetition(3) else set()
        board.pop()
    assert drawn == repeating
    assert bool(repeating) == is_draw


def test_null_move_is_safe_in_zugzwang(engine):
    # Black would be safe if it could pass after the rook sacrifice.
    line = engine.search(read_fen("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"), Limits(nodes=500_000))
    assert (line.move.uci(), line.mate) == ("a1a6", 2)


def test_a_mate_by_zugzwang_is_found_where_the_pieces_cannot_move(engine):
    board = read_fen("8/8/8/8/5p1p/1p1B1P2/ppp4p/qkb1RK2 w - - 0 1")
    line = engine.search(board, Limits(nodes=4_000_000))
    assert (line.move.uci(), line.mate) == ("f1e2", 9)


@pytest.mark.parametrize("depth", [2, 3, 4, 5])
def test_a_shallow_search_lets_an_attacked_queen_escape(engine, depth):
    engine.configure(Options(multipv=3))
    board, lines = read_fen("rnb1kb1r/ppp1pppp/5n2/3Q4/8/8/PPPP1PPP/RNB1KBNR b KQkq - 0 4"), []
    engine.search(board, Limits(depth=depth), lines.append)
    best, *others = lines[-3:]
    assert best.move.to_square == chess.D5
    assert all(line.score < best.score - 400 for line in others if line.move.to_square != chess.D5)


@EVALUATORS
@pytest.mark.parametrize("fen", [QUEENS, MOST_MOVES, FULL_BOARD])
def test_absurd_material_stays_in_bounds(engine, evaluator, fen):
    engine.configure(Options(evaluator=evaluator))
    board = read_fen(fen)
    assert abs(engine.evaluate(board)) <= MAX_EVALUATION
    line = engine.search(board, Limits(nodes=50_000))
    assert line.nodes <= 50_002
    assert_sound(board, line)


@pytest.mark.parametrize(
    "fen",
    [
        "5rk1/r4p1p/4b1p1/p3Q2B/8/4P3/PP3PP1/R1R3K1 b - - 0 1",
        "r3q3/pp3kb1/4nnp1/7p/8/2P1B1P1/PP2PP1P/R2R2K1 b - - 1 13",
        "r1b3k1/pp3ppp/2q5/2b5/1P6/4P3/P1P2PPP/R4RK1 b - - 0 10",
        "2rbk2r/p2n3p/b3p2p/2p5/8/8/PP3PPP/4R1K1 b - - 1 15",
    ],
)
def test_a_shallow_search_of_a_lopsided_position_ends(engine, fen):
    """Here nearly every reduced move surprises, and is searched again more deeply."""
    line = engine.search(read_fen(fen), Limits(depth=7, nodes=1_000_000))
    assert line.depth == 7
    assert line.nodes < 100_000
    assert line.seldepth < 30


def test_the_deepest_search_stays_in_bounds(engine):
    locked = read_fen("4k3/8/8/p1p1p1p1/PpPpPpPp/1P1P1P1P/8/4K3 w - - 0 1")
    assert engine.search(locked, Limits(depth=1000, nodes=3_000_000)).depth == 100


@EVALUATORS
@given(board=boards())
def test_evaluation_is_the_same_for_both_colours(engine, evaluator, board):
    engine.configure(Options(evaluator=evaluator))
    assert engine.evaluate(board) == engine.evaluate(board.mirror())


@EVALUATORS
@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/3k4/8/8/8/Q6K w - - 0 1",
        "8/8/8/3k4/8/8/8/R6K w - - 0 1",
        "8/8/8/3k4/8/8/8/BB5K w - - 0 1",
        "8/8/8/3k4/8/8/8/BN5K w - - 0 1",
        "nb5k/8/8/8/3K4/8/8/8 w - - 0 1",
    ],
)
def test_won_endings_are_mated(engine, evaluator, fen):
    engine.configure(Options(evaluator=evaluator))
    board = read_fen(fen)
    while not board.is_game_over() and board.halfmove_clock < 100:
        board.push(engine.search(board, Limits(nodes=100_000)).move)
    assert board.is_checkmate()


def test_one_thread_is_repeatable(engine):
    lines = []
    for _ in range(2):
        engine.new_game()
        line = engine.search(chess.Board(), Limits(depth=12))
        lines.append((line.nodes, line.score, line.pv))
    assert lines[0] == lines[1]


def test_helper_threads_search_too(engine):
    engine.configure(Options(threads=3))
    line = engine.search(chess.Board(), Limits(nodes=900_000))
    assert_sound(chess.Board(), line)
    assert all(thread.nodes > 1000 for thread in engine._threads)
    assert line.nodes <= 900_010


def test_multipv_lines_are_ranked_and_distinct(engine):
    engine.configure(Options(multipv=4))
    reports = []
    engine.search(chess.Board(), Limits(nodes=30_000), reports.append)
    assert [line.rank for line in reports] == [1, 2, 3, 4] * (len(reports) // 4)
    last = reports[-4:]
    assert len({line.move for line in last}) == 4
    assert len({line.depth for line in last}) == 1
    assert [line.score for line in last] == sorted((line.score for line in last), reverse=True)


@pytest.mark.parametrize("limits", [Limits(depth=12), Limits(mate=2)])
def test_a_fifty_move_draw_is_not_remembered_for_another_clock(engine, limits):
    assert engine.search(read_fen("k7/8/2K5/8/8/8/8/7R w - - 98 90"), limits).score == 0
    assert engine.search(read_fen("k7/8/2K5/8/8/8/8/7R w - - 0 90"), limits).mate == 2


def test_the_root_tells_promotions_apart(engine):
    board, knight = read_fen("8/P6k/8/8/8/8/8/K7 w - - 0 1"), chess.Move.from_uci("a7a8n")
    assert engine.search(board, Limits(depth=6, root_moves=(knight,))).move == knight
    engine.configure(Options(multipv=99))
    reports = []
    engine.search(board, Limits(depth=1), reports.append)
    assert sorted(line.move.uci() for line in reports) == sorted(map(str, board.legal_moves))


def test_an_unfinished_first_ply_is_not_a_blind_move(engine):
    assert engine.search(read_fen(BACK_RANK), Limits(nodes=1)).move.uci() == "b1b8"


def test_a_stopped_search_claims_no_quicker_defeat_than_there_is(engine):
    board = chess.Board("k7/p4p2/P1q1b1p1/3pQ2p/8/7P/5PP1/1R4K1 b - - 1 1")  # mated in 5
    for nodes in range(1000, 16_000, 100):
        engine.new_game()
        line = engine.search(board, Limits(nodes=nodes))
        assert line.mate is None or line.mate <= -5 or line.bound == "lowerbound", nodes


def test_a_rook_up_wins_without_pawns_but_a_bishop_up_does_not(engine):
    engine.configure(Options(evaluator="tables"))
    assert engine.evaluate(read_fen("3qk3/5pp1/8/8/8/8/8/R2QK3 w - - 0 1")) > 200
    assert 0 < engine.evaluate(read_fen("3qk3/8/8/8/8/8/8/B2QK3 w - - 0 1")) < 60


def test_a_long_search_reports_scores_outside_its_window(engine, monkeypatch):
    monkeypatch.setattr("secateur.engine.driver.iterative_deepening.QUIET_SECONDS", 0)
    bounds = set()
    for board in map(chess.Board, POSITIONS):
        lines = []
        assert engine.search(board, Limits(depth=9), lines.append).bound is None
        for line in lines:
            assert_sound(board, line)
            bounds.add(line.bound)
    assert bounds == {None, "lowerbound", "upperbound"}


@pytest.mark.parametrize(
    ("options", "failing", "error"),
    [
        ({"hash_megabytes": 32}, "secateur.engine.transposition.Bucket.zeros", MemoryError),
        ({"threads": 64}, "threading.Thread.start", RuntimeError),
    ],
)
def test_what_the_system_cannot_give_is_refused(engine, monkeypatch, options, failing, error):
    with monkeypatch.context() as patch, pytest.raises(ValueError, match=r"32 MB|64 Threads"):
        patch.setattr(failing, Mock(side_effect=error))
        engine.configure(Options(**options))
    assert engine.options == Options()
    assert engine.search(chess.Board(), Limits(depth=3)).depth == 3
