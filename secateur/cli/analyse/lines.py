"""The best lines of a position, in ordinary notation and with scores for White."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import chess
from chess.engine import InfoDict, Limit

from secateur.cli.chances import winning_chances
from secateur.cli.notation import score_text
from secateur.engine.board.fen import read_fen
from secateur.epd import BadRecord, EpdRecord

if TYPE_CHECKING:
    from secateur import Engine


@dataclass(frozen=True)
class BestLine:
    move: str  # empty when the game is over
    score: str
    centipawns: int | None
    mate: int | None
    winning_chances: float
    depth: int
    line: str
    uci: str


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    id: str
    fen: str
    nodes: int
    seconds: float
    lines: list[BestLine]


def best_line(board: chess.Board, info: InfoDict) -> BestLine:
    score, moves = info["score"].white(), info.get("pv", [])
    ending = "checkmate" if board.is_check() else "stalemate"
    return BestLine(
        move=board.san(moves[0]) if moves else "",
        score=score_text(score),
        centipawns=score.score(),
        mate=score.mate(),
        winning_chances=round(winning_chances(score), 1),
        depth=info["depth"],
        line=board.variation_san(moves) or ending,
        uci=" ".join(map(board.uci, moves)),
    )


def make_finding(record: EpdRecord, board: chess.Board, infos: Sequence[InfoDict]) -> Finding:
    return Finding(
        record.file,
        record.line,
        record.fields.get("id", ""),
        board.fen(),
        nodes=infos[0]["nodes"],
        seconds=infos[0]["time"],
        lines=[best_line(board, info) for info in infos],
    )


def analyse_record(
    engine: Engine, record: EpdRecord | BadRecord, *, limit: Limit, lines: int
) -> Finding | BadRecord:
    if isinstance(record, BadRecord):
        return record
    try:
        board = read_fen(record.fen)
    except ValueError as error:
        return BadRecord(record.file, record.line, str(error))
    # As a new game, so that no result depends on what this worker searched before.
    return make_finding(record, board, engine.analyse(board, limit, multipv=lines, game=object()))
