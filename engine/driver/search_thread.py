"""One thread's compiled state, as plain Python sees it."""

import ctypes
import weakref
from collections.abc import Callable, Iterable
from itertools import batched
from typing import Any, cast

import chess
import numpy as np
from numpy.typing import NDArray

from secateur.engine import entry
from secateur.engine.board.convert import (
    decode_move,
    encode_move,
    pack_board,
    read_position,
    recent_history,
    write_moves,
    write_position,
)
from secateur.engine.board.fen import playable_copy
from secateur.engine.board.packed import PackedBoard
from secateur.engine.board.pieces import route_of
from secateur.engine.driver.limits import CurrentMove, Line, Mode, Visit
from secateur.engine.driver.prober import Prober
from secateur.engine.driver.scale import search_score
from secateur.engine.jit.decorators import in_python
from secateur.engine.jit.records import as_numpy
from secateur.engine.nnue.netfile import Networks
from secateur.engine.node import GENERATE, PROBE
from secateur.engine.scores import mate_in
from secateur.engine.state import ROOT, Worker
from secateur.engine.transposition import TranspositionTable

Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)


class Bridge:
    def __init__(self, worker: Worker) -> None:
        self.trace: Callable[[Visit], None] | None = None
        self.prober: Prober | None = None
        self.chess960 = False  # how traced moves castle
        self._worker, self._probing = worker, worker.probing
        self._error: BaseException | None = None
        bridge = weakref.proxy(self)  # a cycle would keep a dropped thread's memory
        self._callback = Callback(lambda request, ply: bridge._serve(request, ply))
        worker.bridge = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def raise_any_error(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error

    def _serve(self, request: int, ply: int) -> None:
        frame = self._worker.frames[ROOT + ply]
        try:
            if request == GENERATE:
                board = read_position(frame.position)
                write_moves(board, board.legal_moves, frame.legal)
            elif request == PROBE and self.prober:
                self._probing.wdl, cost = self.prober.probe(read_position(frame.position))
                self._probing.spent += cost
            elif self.trace:
                move, alpha, beta, score = as_numpy(self._worker.traced).tolist()
                self.trace(Visit(ply, decode_move(move, self.chess960), alpha, beta, score))
        except BaseException as error:  # ctypes would swallow it, and the search would go on
            self._error = error
            self._worker.node_limit = 0
            write_moves(read_position(frame.position), (), frame.legal)


route = in_python(route_of)

NO_LIMIT = 2**63
CONTEMPT_KEY = 0xD1B5_4A32_D192_ED03  # any odd number with well-mixed bits
BOARDS_PER_BATCH = 4096
GRACE_NODES = 1000  # a stopped search may use these few, so as not to play a blind move


class SearchThread:
    def __init__(self) -> None:
        self._memory = Worker.zeros(1)
        self.worker: Worker = self._memory[0]
        self._quick = Worker.quick_view(self._memory)
        self._root = self._quick.frames[ROOT]
        self._root_nodes = as_numpy(self.worker.root_nodes)
        self._offered = as_numpy(self.worker.offered)
        self._bridge = Bridge(self.worker)
        self._network: Networks | None = None
        self._board = chess.Board()
        self.evaluation = 0

    @property
    def nodes(self) -> int:
        return int(self._quick.nodes)

    @property
    def tablebase_hits(self) -> int:
        return int(self._quick.probing.hits)

    @property
    def draw_score(self) -> int:
        return -self._quick.contempt

    @property
    def is_stopped(self) -> bool:
        return bool(self._quick.nodes >= self._quick.node_limit)

    @property
    def current_move(self) -> CurrentMove | None:
        """From any thread."""
        worker = self._quick
        if not (move := int(worker.current_move)):
            return None
        current = decode_move(move, self._board.chess960)
        return CurrentMove(int(worker.root_depth), current, int(worker.current_number))

    def configure(self, network: Networks | None, python_generates: bool = False) -> None:
        """With no network, the tables evaluate."""
        if network is not self._network:
            self._memory["workspace"].view(np.uint8).fill(0)
        self._network = network  # compiled code holds only its address
        self._quick.network = 0 if network is None else network.ctypes.data
        self._quick.python_generates = python_generates

    def forget(self) -> None:
        self._memory["histories"].view(np.uint8).fill(0)

    def prepare(
        self,
        board: chess.Board,
        table: TranspositionTable,
        mode: Mode,
        trace: Callable[[Visit], None] | None = None,
        contempt: int = 0,
        prober: Prober | None = None,
    ) -> None:
        """Sets up the root. The node limit is left alone: a `halt` may have come already."""
        worker = self._quick
        self._board, self._bridge.chess960 = board, board.chess960
        self._bridge.trace, worker.tracing = trace, trace is not None
        worker.selective, worker.memory = mode.selective, mode.memory
        worker.mvv_lva, worker.quiescence = mode.mvv_lva, mode.quiescence
        worker.contempt = search_score(contempt, chess.popcount(board.occupied))
        worker.contempt_key = (contempt if board.turn else -contempt) * CONTEMPT_KEY % 2**64
        self._bridge.prober, probing = prober, worker.probing
        probing.pieces, probing.min_depth = (prober.pieces, prober.min_depth) if prober else (0, 0)
        probing.spent = probing.hits = 0
        table.attach(worker.table)
        oldest, moves = recent_history(board)
        write_position(oldest, self._root.position)
        self.evaluation = entry.set_root(worker, moves)
        self._root_nodes.fill(0)
        worker.current_move = 0

    def allow(self, nodes: int | None) -> None:
        """Starts the node count afresh."""
        self._quick.nodes = 0
        self._quick.node_limit = NO_LIMIT if nodes is None else min(nodes, NO_LIMIT)

    def halt(self) -> None:
        """From any thread."""
        grace = 0 if self._quick.python_generates else GRACE_NODES
        self._quick.node_limit = min(int(self._quick.node_limit), grace)

    def offer(self, moves: Iterable[chess.Move]) -> None:
        """The root moves to choose from."""
        self._offered.fill(False)
        self._offered[[encode_move(self._board, move) for move in moves]] = True

    def offer_all(self) -> None:
        """For a root that compiled code moves on by itself."""
        self._offered.fill(True)

    def search_root(self, depth: int, alpha: int, beta: int, first: chess.Move | None) -> Line:
        """One pass. The line has no moves if none scored above alpha."""
        self._quick.root_move = encode_move(self._board, first) if first else 0
        self._quick.seldepth = 0
        score = entry.search_root(self._quick, depth, alpha, beta)
        self._bridge.raise_any_error()
        moves = as_numpy(self._root.pv.moves)[: self._root.pv.length]
        pv = tuple([decode_move(move, self._board.chess960) for move in moves])
        seldepth = max(int(self._quick.seldepth), len(pv))
        return Line(pv, score, mate_in(score), depth=depth, seldepth=seldepth)

    def effort(self, move: chess.Move) -> float:
        """The move's share of all nodes."""
        return self._quick.root_nodes[route(encode_move(self._board, move))] / max(self.nodes, 1)

    def perft(self, move: chess.Move, depth: int) -> int:
        return entry.perft_move(self._quick, encode_move(self._board, move), depth)

    def evaluate_all(self, boards: Iterable[chess.Board]) -> NDArray[np.int32]:
        """Raises ValueError at an unplayable board. Works in batches, so that Ctrl-C is heard."""
        parts = [np.zeros(0, np.int32)]
        for batch in batched(map(pack_board, boards), BOARDS_PER_BATCH, strict=False):
            packed = np.frombuffer(b"".join(batch), PackedBoard.dtype)
            scores = np.empty(len(packed), np.int32)
            count = entry.evaluate_boards(self._quick, cast(Any, packed), cast(Any, scores))
            if count < len(packed):
                try:
                    playable_copy(read_position(self.worker.frames[ROOT].position))
                except ValueError as error:
                    raise ValueError(f"at index {sum(map(len, parts)) + count}: {error}") from None
            parts.append(scores)
        return np.concatenate(parts)
