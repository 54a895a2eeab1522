import chess
from hypothesis import given
from hypothesis import strategies as st

from secateur.engine.board.fen import read_fen
from secateur.engine.driver.limits import Limits
from secateur.engine.driver.scale import EVEN_ODDS_SCORE, reported_score, search_score
from secateur.engine.scores import MATE
from secateur.protocol.wdl import per_mille

scores, piece_counts = st.integers(-MATE, MATE), st.integers(2, 64)


def test_the_score_that_wins_half_of_its_games_is_reported_as_100():
    sparse, full = EVEN_ODDS_SCORE
    assert reported_score(sparse, 8) == reported_score(full, 32) == reported_score(full, 64) == 100


def test_larger_scores_are_only_shifted():
    assert reported_score(EVEN_ODDS_SCORE[1] + 400, 32) == 500


@given(scores, scores, piece_counts)
def test_scores_keep_their_order_and_their_sign(first, second, pieces):
    low, high = sorted((first, second))
    assert reported_score(low, pieces) <= reported_score(high, pieces)
    assert reported_score(-low, pieces) == -reported_score(low, pieces)


@given(st.integers(-100, 100), piece_counts)
def test_an_option_in_centipawns_comes_back_to_within_one(reported, pieces):
    assert abs(reported_score(search_score(reported, pieces), pieces) - reported) <= 1


def test_the_start_is_mostly_drawn_and_a_knight_down_is_lost(engine):
    start = engine.search(chess.Board(), Limits(nodes=100_000))
    assert per_mille(start, 32)[1] > 600
    odds = read_fen("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR w KQkq - 0 1")
    line = engine.search(odds, Limits(nodes=100_000))
    assert -550 < line.score < -350
    assert per_mille(line, 31)[2] > 990
