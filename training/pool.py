"""The shuffle buffer between the teacher and the trainer, and its copy on disk."""

import secrets
import time
from pathlib import Path
from typing import Any

import numpy as np

from secateur.engine.board.bitboards import NOWHERE, Bitboard, bit
from secateur.engine.board.pieces import BLACK, NO_KIND, WHITE, kind_of
from secateur.engine.board.position import Position, occupancy
from secateur.engine.jit.decorators import compiled
from secateur.engine.jit.intrinsics import squares
from secateur.engine.jit.records import Array, Int16, Record, UInt8, UInt16, shape
from secateur.engine.nnue.inputs import KING_BUCKETS, zone_of
from secateur.engine.nnue.network import HEADS, head_of

Records = np.ndarray[Any, Any]


class Example(Record):
    """A position of at most 32 pieces, and the teacher's score for the side to move."""

    occupied: Bitboard
    pieces: Array[UInt8] = shape(16)  # four bits each, in the order of their squares
    score: Int16
    turn: UInt8
    kind: UInt16  # examples of one kind need the same weights, so they are trained together


WHOLE = np.dtype((np.void, Example.dtype.itemsize))  # NumPy copies fields one at a time


@compiled
def pack(position: Position, score: int, example: Example) -> None:
    example.occupied, example.turn, example.score = occupancy(position), position.turn, score
    white, black = zone_of(position, WHITE) >> 1, zone_of(position, BLACK) >> 1
    example.kind = HEADS * (KING_BUCKETS * min(white, black) + max(white, black)) + head_of(
        position
    )
    index = 0
    for square in squares(example.occupied):
        piece = position.piece_on[square]
        example.pieces[index >> 1] = example.pieces[index >> 1] | piece << 4 if index & 1 else piece
        index += 1  # noqa: SIM113 (`squares` cannot be enumerated)


@compiled
def unpack(example: Example, position: Position) -> None:
    """Fills only what the network reads."""
    position.turn = example.turn
    position.by_color[0] = position.by_color[1] = NOWHERE
    for kind in range(NO_KIND):
        position.by_kind[kind] = NOWHERE
    index = 0
    for square in squares(example.occupied):
        position.piece_on[square] = piece = example.pieces[index >> 1] >> 4 * (index & 1) & 15
        position.by_kind[kind_of(piece)] |= bit(square)
        position.by_color[piece & 1] |= bit(square)
        index += 1  # noqa: SIM113


class Pool:
    """The latest examples. Those of one walk are alike, so batches are drawn from all over it.

    Labelling is dear, so the examples are kept in a folder too, for restarts and for other runs.
    """

    def __init__(self, capacity: int, folder: Path) -> None:
        self.examples = Example.zeros(capacity)
        self.added = 0
        self._folder = folder
        self._unsaved: list[Records] = []
        # A run with a small pool must not cost a larger one its examples.
        found = sum(path.stat().st_size for path in self._files())
        self._room_on_disk = max(self.examples.nbytes, found)
        for path in self._files():
            try:
                self._add(np.load(path))
            except EOFError, ValueError:
                raise ValueError(f"{path} is damaged, or does not hold examples") from None

    def __len__(self) -> int:
        return min(self.added, len(self.examples))

    def add(self, examples: Records) -> None:
        self._add(examples)
        self._unsaved.append(np.asarray(examples).view(WHOLE))

    def save(self) -> None:
        """Writes the new examples, and deletes the oldest once the folder is full."""
        if not self._unsaved:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        partial = self._folder / f"{time.time_ns()}-{secrets.token_hex(4)}.partial"
        with partial.open("wb") as file:
            np.save(file, np.concatenate(self._unsaved).view(Example.dtype))
        partial.replace(partial.with_suffix(".examples"))
        self._unsaved.clear()
        room = self._room_on_disk
        for path in reversed(self._files()):
            size = path.stat().st_size
            if room <= 0:
                path.unlink()
            room -= size

    def _files(self) -> list[Path]:
        """The oldest first."""
        return sorted(self._folder.glob("*.examples"))

    def _add(self, examples: Records) -> None:
        if examples.dtype != Example.dtype:
            raise ValueError
        places = np.arange(self.added, self.added + len(examples)) % len(self.examples)
        np.asarray(self.examples).view(WHOLE)[places] = np.asarray(examples).view(WHOLE)
        self.added += len(examples)
