"""A game between a person and the engine, apart from how it is shown and typed."""

from datetime import date
from typing import TYPE_CHECKING

import chess
import chess.pgn
from chess.engine import Limit

from secateur import NAME

if TYPE_CHECKING:
    from secateur import Engine

HINT_LIMIT = Limit(time=0.5)


class Game:
    def __init__(
        self, engine: Engine, board: chess.Board, person: chess.Color, elo: int, seconds: float
    ) -> None:
        self.engine, self.board, self.person, self.elo = engine, board, person, elo
        self.limit = Limit(time=seconds)
        self.resigned = False

    def reply(self) -> chess.Move:
        level = {"UCI_LimitStrength": True, "UCI_Elo": self.elo, "Opening Variety": True}
        move = self.engine.play(self.board, self.limit, options=level).move
        assert move
        return move

    def hint(self) -> chess.Move:
        """At full strength."""
        return self.engine.analyse(self.board, HINT_LIMIT)["pv"][0]

    def undo(self) -> None:
        """Goes back to before the person's last move."""
        plies = 2 if self.board.turn == self.person else 1
        if len(self.board.move_stack) < plies:
            raise ValueError("You have made no move to take back.")
        for _ in range(plies):
            self.board.pop()

    def ending(self) -> tuple[str, str] | None:
        """The result and its reason. Draws that could be claimed are, as on a chess server."""
        if self.resigned:
            return "0-1" if self.person == chess.WHITE else "1-0", "You resigned."
        if outcome := self.board.outcome():
            reason = outcome.termination.name.replace("_", " ").lower()
            verdict = {None: "A draw", self.person: "You win", not self.person: "Secateur wins"}
            return outcome.result(), f"{verdict[outcome.winner]} by {reason}."
        if self.board.is_repetition():
            return "1/2-1/2", "A draw by threefold repetition."
        if self.board.is_fifty_moves():
            return "1/2-1/2", "A draw by the fifty-move rule."
        return None

    def pgn(self) -> str:
        game = chess.pgn.Game.from_board(self.board)
        ours, theirs = ("Black", "White") if self.person == chess.WHITE else ("White", "Black")
        result, _ = self.ending() or ("*", "")
        game.headers.update(Event="Casual game", Date=f"{date.today():%Y.%m.%d}", Result=result)
        game.headers.update({theirs: "You", ours: NAME, f"{ours}Elo": str(self.elo)})
        return game.accept(chess.pgn.StringExporter())
