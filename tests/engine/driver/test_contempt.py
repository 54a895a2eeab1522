import pytest

from secateur.engine.board.fen import read_fen
from secateur.engine.driver.limits import Limits
from secateur.engine.driver.options import Options
from secateur.protocol.wdl import per_mille

SHALLOW = Limits(depth=6)
DRAWS = [
    "8/8/8/4k3/8/8/3N4/4K3 w - - 0 1",  # insufficient material
    "8/8/8/4k3/8/8/3NN3/4K3 b - - 0 1",  # a known draw
    "8/8/8/3k4/8/8/8/1R4K1 w - - 99 90",
]


@pytest.mark.parametrize("fen", DRAWS)
def test_a_draw_is_worth_less_to_whichever_side_we_play(engine, fen):
    for contempt in (0, 30, -30):
        engine.configure(Options().with_option("Contempt", str(contempt)))
        board = read_fen(fen)
        line = engine.search(board, SHALLOW)
        assert line.score == -contempt
        board.push(line.move)
        assert engine.search(board, SHALLOW).score == -contempt


@pytest.mark.parametrize("contempt", [1, 100, -50])
def test_a_dead_draw_still_has_no_chances(engine, contempt):
    engine.configure(Options(contempt=contempt))
    assert per_mille(engine.search(read_fen(DRAWS[0]), SHALLOW), 3) == (0, 1000, 0)


def test_analysis_ignores_it(engine):
    engine.configure(Options(contempt=30))
    assert engine.search(read_fen(DRAWS[1]), SHALLOW).score == -30
    engine.configure(Options(contempt=30, analyse_mode=True))
    assert engine.search(read_fen(DRAWS[1]), SHALLOW).score == 0


@pytest.mark.parametrize(("contempt", "repeats"), [(100, False), (-100, True)])
def test_it_decides_whether_to_repeat_in_a_level_game(engine, contempt, repeats):
    engine.configure(Options(contempt=contempt))
    board = read_fen("3r2k1/pp3ppp/8/8/8/8/PP3PPP/2R3K1 w - - 0 1")
    for move in ["g1f1", "g8f8", "f1g1", "f8g8", "g1f1", "g8f8", "f1g1"]:
        board.push_uci(move)
    assert (engine.search(board, SHALLOW).move.uci() == "f8g8") == repeats
