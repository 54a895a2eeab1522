"""How the root uses tablebases, with a stand-in for the tables. `test_knowledge` has real ones."""

import os

import chess
import chess.syzygy
import pytest

from secateur.engine.board.fen import read_fen
from secateur.engine.driver import prober
from secateur.engine.driver.limits import Limits
from secateur.engine.driver.options import Options
from secateur.engine.driver.scale import TABLEBASE_WIN
from secateur.engine.driver.tablebases import Tablebases

SHALLOW = Limits(depth=1)
ROOK_UP = "8/8/8/3k4/8/8/8/R6K w - - {} 1"
LOOSE_KNIGHT = "n7/8/8/3k4/8/8/8/R6K w - - 0 1"
TABLES = ("KRvK.rtbw", "KRvK.rtbz")


class StandIn(chess.syzygy.Tablebase):
    """White's rook wins unless it is taken: quickest from a2, and slowest against a king on e6."""

    def probe_wdl(self, board):
        dtz = self.probe_dtz(board)
        return 2 * ((dtz > 0) - (dtz < 0))

    def probe_dtz(self, board):
        if board.queens or board.pawns:
            raise chess.syzygy.MissingTableError
        if not board.rooks or any(board.generate_legal_captures()):
            return 0
        plies = 10 if board.rooks == chess.BB_A2 else 20
        plies += 8 * (board.king(chess.BLACK) == chess.E6)
        return plies + 1 if board.turn == chess.WHITE else -plies


@pytest.fixture
def folder(tmp_path):
    for name in TABLES:
        (tmp_path / name).write_bytes(bytes(8272))
    return str(tmp_path)


@pytest.fixture
def stand_in(engine, folder, monkeypatch):
    monkeypatch.setattr(chess.syzygy, "Tablebase", StandIn)
    engine.configure(Options(syzygy_path=folder))


pytestmark = pytest.mark.usefixtures("stand_in")


@pytest.mark.parametrize(("clock", "score"), [(75, TABLEBASE_WIN), (88, TABLEBASE_WIN), (90, 0)])
def test_near_the_fifty_move_rule_only_the_quickest_win_will_do(engine, clock, score):
    board = read_fen(ROOK_UP.format(clock))
    line = engine.search(board, SHALLOW)
    assert (line.move.uci(), line.score) == ("a1a2", score)
    assert line.tbhits == board.legal_moves.count()


def test_a_distance_that_may_be_rounded_claims_no_win(engine):
    line = engine.search(read_fen(ROOK_UP.format(89)), SHALLOW)
    assert line.move.uci() == "a1a2"
    assert line.score < TABLEBASE_WIN / 2


def test_mate_comes_before_the_fifty_move_rule(engine):
    assert engine.search(read_fen("7k/8/6K1/8/8/8/8/R7 w - - 100 80"), Limits(depth=3)).mate == 1


def test_with_no_time_for_distances_every_win_is_kept(folder):
    board = read_fen("8/8/8/8/8/1k6/8/R6K w - - 75 1")
    moves = list(board.legal_moves)
    ranking = Tablebases(folder, print).rank_root_moves(board, moves, lambda share: share < 0.3)
    assert {move.uci() for move in set(moves) - set(ranking.kept)} == {"a1a2", "a1a3", "a1a4"}
    assert not ranking.is_settled


def test_the_search_steers_into_a_won_table(engine):
    line = engine.search(read_fen(LOOSE_KNIGHT), Limits(depth=4))
    assert (line.move.uci(), line.score, line.mate) == ("a1a8", TABLEBASE_WIN - 1, None)
    assert line.tbhits


def test_the_search_believes_a_drawn_table(engine, monkeypatch):
    monkeypatch.setattr(StandIn, "probe_wdl", lambda *_: 1)  # won, but not in fifty moves
    # Left to choose, it may put the capture off to the horizon, where nothing is probed.
    capture = Limits(depth=6, root_moves=(chess.Move.from_uci("a1a8"),))
    assert engine.search(read_fen(LOOSE_KNIGHT), capture).score == 0


def test_the_mate_behind_a_table_is_still_found(engine):
    line = engine.search(read_fen("6k1/8/5K2/8/8/8/8/R6n w - - 0 1"), Limits(depth=10))
    assert line.mate > 0


def test_results_are_kept_in_the_hash_table(engine, monkeypatch):
    engine.search(read_fen(LOOSE_KNIGHT), Limits(depth=2))
    monkeypatch.setattr(Tablebases, "probe_wdl", lambda *_: None)
    assert engine.search(read_fen(LOOSE_KNIGHT), Limits(depth=2)).score == TABLEBASE_WIN - 1


def test_no_probe_is_made_below_the_probe_depth(engine, folder):
    engine.configure(Options(syzygy_path=folder, syzygy_probe_depth=20))
    assert engine.search(read_fen(LOOSE_KNIGHT), Limits(depth=6)).tbhits == 0


def test_probes_are_rationed(engine, monkeypatch):
    def probes_made():
        probed = []
        monkeypatch.setattr(StandIn, "probe_wdl", lambda _, board: probed.append(board) or 0)
        engine.new_game()
        engine.search(read_fen("8/8/4k3/4p3/8/3P4/4K3/8 w - - 0 1"), Limits(nodes=100_000))
        return len(probed)

    assert 20 < probes_made() <= 46
    monkeypatch.setattr(prober, "USUAL_PROBE_SECONDS", 0)
    assert probes_made() > 46


def test_with_time_in_hand_the_search_chooses_among_the_wins(engine):
    line = engine.search(read_fen("7k/8/6K1/8/8/8/8/R7 w - - 0 1"), Limits(depth=3))
    assert (line.move.uci(), line.mate) == ("a1a8", 1)


def test_the_loser_takes_the_longest_way(engine):
    line = engine.search(read_fen("8/8/8/3k4/8/8/8/R6K b - - 0 1"), SHALLOW)
    assert (line.move.uci(), line.score) == ("d5e6", -TABLEBASE_WIN)


def test_every_line_of_a_multipv_has_its_own_result(engine, folder):
    engine.configure(Options(syzygy_path=folder, multipv=3))
    lines = []
    best = engine.search(read_fen("8/8/8/8/8/8/1k6/R6K b - - 0 1"), SHALLOW, lines.append)
    assert best.move.uci() == "b2a1"
    assert [line.score for line in lines] == [0, -TABLEBASE_WIN, -TABLEBASE_WIN]


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/3k4/8/8/8/Q6K w - - 0 1",  # no such table
        "8/8/8/3k4/8/8/8/RR5K w - - 0 1",  # too many pieces
        "8/8/8/3k4/8/8/8/R3K3 w Q - 0 1",  # tables know no castling
    ],
)
def test_elsewhere_the_search_is_left_to_itself(engine, fen):
    assert engine.search(read_fen(fen), SHALLOW).tbhits == 0


def test_a_damaged_table_is_named_and_left_out(engine, folder, monkeypatch):
    monkeypatch.undo()
    engine.configure(Options(syzygy_path=folder + os.pathsep))
    with pytest.warns(UserWarning, match="KRvK is damaged"):
        assert engine.search(read_fen(ROOK_UP.format(0)), SHALLOW).tbhits == 0


def test_good_folders_are_used_and_bad_ones_named(engine, tmp_path):
    folders = [tmp_path / name for name in ("End Games", "end  games 2", "empty", "missing")]
    for folder in folders[:3]:
        folder.mkdir()
    for folder, name in zip(folders, TABLES, strict=False):
        (folder / name).touch()
    with pytest.warns(UserWarning, match="empty|missing") as warned:
        engine.configure(Options(syzygy_path=os.pathsep.join(f'"{each}"' for each in folders)))
    assert len(warned) == 2
    with pytest.raises(ValueError, match=r"no \.rtbw"):
        engine.configure(Options(syzygy_path=str(folders[1])))
    assert engine.search(read_fen(ROOK_UP.format(0)), SHALLOW).tbhits
