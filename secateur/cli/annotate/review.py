"""Judges each move of a game by the winning chances that it lost."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import chess
import chess.pgn
from chess.engine import PovScore

from secateur.cli.annotate.stretches import Evaluation
from secateur.cli.chances import winning_chances

ACCURACY_SCALE = 20  # a mean loss of this many points divides the accuracy by e


@dataclass(frozen=True)
class Verdict:
    name: str
    plural: str
    symbol: str
    nag: int
    least_loss: float  # in percentage points of winning chances


# The thresholds are those that players know from Lichess.
VERDICTS = (
    Verdict("inaccuracy", "inaccuracies", "?!", chess.pgn.NAG_DUBIOUS_MOVE, 5),
    Verdict("mistake", "mistakes", "?", chess.pgn.NAG_MISTAKE, 10),
    Verdict("blunder", "blunders", "??", chess.pgn.NAG_BLUNDER, 15),
)


@dataclass(frozen=True)
class Slip:
    """An inaccuracy, a mistake or a blunder."""

    ply: int  # from 1
    board: chess.Board  # before the move
    move: chess.Move
    verdict: Verdict
    before: PovScore
    after: PovScore
    better: list[chess.Move]

    @property
    def name(self) -> str:
        return self.board.variation_san([self.move]) + self.verdict.symbol

    @property
    def chances(self) -> tuple[float, float]:
        """The mover's, before and after."""
        mover = self.board.turn
        return winning_chances(self.before.pov(mover)), winning_chances(self.after.pov(mover))


@dataclass
class Performance:
    """Of one player, in one game or several."""

    name: str
    moves: int = 0
    lost_chances: float = 0.0
    counts: Counter[Verdict] = field(default_factory=Counter)

    @property
    def accuracy(self) -> str:
        if not self.moves:
            return "-"
        return f"{math.exp(-self.lost_chances / self.moves / ACCURACY_SCALE):.0%}"

    def add(self, other: Performance) -> None:
        self.moves += other.moves
        self.lost_chances += other.lost_chances
        self.counts += other.counts


@dataclass(frozen=True)
class Review:
    game: chess.pgn.Game
    scores: list[PovScore | None]  # by ply, from the start position
    slips: list[Slip]
    players: dict[chess.Color, Performance]

    @property
    def title(self) -> str:
        white, black = self.players[chess.WHITE].name, self.players[chess.BLACK].name
        return f"{white} - {black}, {self.game.headers['Result']}"


def review_game(game: chess.pgn.Game, evaluations: Sequence[Evaluation | None]) -> Review:
    players = {colour: Performance(player_name(game, colour)) for colour in chess.COLORS}
    slips, board = [], game.board()
    for ply, move in enumerate(game.mainline_moves(), start=1):
        before, after = evaluations[ply - 1 : ply + 1]
        if move and before and after:
            loss = lost_chances(board.turn, move, before, after)
            player = players[board.turn]
            player.moves += 1
            player.lost_chances += loss
            if verdicts := [verdict for verdict in VERDICTS if loss >= verdict.least_loss]:
                player.counts[verdicts[-1]] += 1
                position = board.copy(stack=False)
                slips.append(
                    Slip(ply, position, move, verdicts[-1], before.score, after.score, before.line)
                )
        board.push(move)
    return Review(game, [each.score if each else None for each in evaluations], slips, players)


def lost_chances(
    mover: chess.Color, move: chess.Move, before: Evaluation, after: Evaluation
) -> float:
    if move == before.line[0]:
        return 0.0  # if the score fell, we know of nothing better
    loss = winning_chances(before.score.pov(mover)) - winning_chances(after.score.pov(mover))
    return max(loss, 0.0)


def player_name(game: chess.pgn.Game, colour: chess.Color) -> str:
    tag = chess.COLOR_NAMES[colour].capitalize()
    return tag if game.headers[tag] in ("", "?") else game.headers[tag]
