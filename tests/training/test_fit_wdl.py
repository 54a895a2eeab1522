import io

import chess.pgn
import numpy as np
import pytest

from secateur.engine.driver.scale import EVEN_ODDS_SCORE, between, fullness_of, rescaled
from training.fit_wdl import fit, main, outcomes

GAME = """[White "ours"]
[Black "theirs"]
[Result "0-1"]

1. e4 {book} d5 {-0.50/9 0.1s} 2. exd5 {+0.75/10 0.1s} Qxd5 {+M3/9 0.1s} 3. Nc3 {0.00/8 0.1s} 0-1
"""


def test_recovers_the_constants_that_made_the_results():
    random = np.random.default_rng(0)
    score, fullness, luck = random.normal(0, 200, 50_000), *random.random((2, 50_000))
    searched = rescaled(score, 100, between(EVEN_ODDS_SCORE, fullness))
    true = rescaled(searched, 100 + 80 * fullness, 100)
    spread = 40 + 50 * fullness
    win, loss = (1 / (1 + np.exp((100 - side) / spread)) for side in (true, -true))
    result = 1 + (luck < win) - (luck > 1 - loss)
    assert fit(score, fullness, result) == pytest.approx([100, 180, 40, 90], abs=6)


def test_scores_and_results_are_the_movers():
    game = chess.pgn.read_game(io.StringIO(GAME))
    assert list(outcomes(game, "")) == [(-50, 1, 2), (75, 1, 0), (0, fullness_of(30), 0)]
    assert list(outcomes(game, "theirs")) == [(-50, 1, 2)]


def test_unfinished_games_are_no_use(tmp_path):
    path = tmp_path / "match.pgn"
    path.write_text(GAME.replace("0-1", "*"))
    with pytest.raises(SystemExit, match="no move of a finished game"):
        main([str(path)])
