"""Fits the scale of scores, and the chances of a win, to a match, by maximum likelihood.

The games are PGN as fastchess and Cute Chess write it, between players of about equal strength.
Their scores must be on the scale that engine/driver/scale.py has now.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess.pgn
import numpy as np
from scipy.optimize import minimize

from secateur.cli.annotate.reading import parse_game, split_games
from secateur.cli.annotate.writing import comments
from secateur.engine.driver.scale import EVEN_ODDS_SCORE, between, fullness_of, rescaled
from secateur.protocol import wdl
from secateur.text import text_lines
from training.games import DRAWN, LOSS, WIN

WHITES_RESULT = {"1-0": WIN, "1/2-1/2": DRAWN, "0-1": LOSS}
SCORE_AND_DEPTH = re.compile(r"\s*([-+]?\d+\.\d+)/\d")  # in pawns, for the side that moved


def outcomes(game: chess.pgn.Game, player: str) -> Iterator[tuple[float, float, int]]:
    """For each of the player's moves: its score, how full the board was, and how the game ended."""
    board, result = game.board(), WHITES_RESULT.get(game.headers["Result"])
    for node in game.mainline():
        score = SCORE_AND_DEPTH.match(" ".join(comments(node)))
        if (
            score
            and result is not None
            and player in game.headers["White" if board.turn else "Black"]
        ):
            fullness = fullness_of(chess.popcount(board.occupied))
            yield 100 * float(score[1]), fullness, result if board.turn else WIN - result
        board.push(node.move)


def surprise(constants: Any, score: Any, fullness: Any, result: Any) -> float:
    even_odds, spread = constants.reshape(2, 2)
    searched = rescaled(score, 100, between(EVEN_ODDS_SCORE, fullness))
    score = rescaled(searched, between(even_odds, fullness), 100)
    win, loss = (wdl.win_chance(side, fullness, spread, np.tanh) for side in (score, -score))
    return float(-np.log(np.choose(result, [loss, 1 - win - loss, win]).clip(min=1e-6)).mean())


def fit(score: Any, fullness: Any, result: Any) -> list[int]:
    start = [*EVEN_ODDS_SCORE, *wdl.SPREAD]
    positive = [(1, None)] * len(start)
    best = minimize(surprise, start, (score, fullness, result), "Nelder-Mead", bounds=positive)
    return [round(constant) for constant in best.x]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matches", type=Path, nargs="+", metavar="PGN")
    parser.add_argument("--player", default="", help="read only the scores of names with this text")
    options, rows = parser.parse_args(arguments), list[tuple[float, float, int]]()
    for path in options.matches:
        try:
            for text in split_games(text_lines(path)):
                rows += outcomes(parse_game(text), options.player)
        except ValueError as error:
            raise SystemExit(f"error: {path}: {error}") from None
    if not rows:
        raise SystemExit("error: no move of a finished game has a score, as in {+0.25/12 0.1s}")
    constants = fit(*map(np.array, zip(*rows, strict=True)))
    print(f"EVEN_ODDS_SCORE = {tuple(constants[:2])}\nSPREAD = {tuple(constants[2:])}")


if __name__ == "__main__":
    main()
