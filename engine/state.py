"""Everything that a searching thread reads and writes. Nothing is allocated during a search."""

from secateur.engine.board.movegen import LegalMoves
from secateur.engine.board.movelist import MoveList
from secateur.engine.board.pieces import FEATURES, MOVES, NO_KIND, Move
from secateur.engine.board.position import FIFTY_MOVES, Position
from secateur.engine.board.zobrist import Keys
from secateur.engine.eval import TableSums
from secateur.engine.hints import Hints
from secateur.engine.jit.records import Array, Int16, Int32, Record, UInt8, UInt16, UInt64, shape
from secateur.engine.nnue.accumulator import Accumulator, Workspace
from secateur.engine.scores import MAX_PLY
from secateur.engine.transposition import Entry, Table

ROOT = 4  # the root's frame: heuristics look this many plies back, and find blanks before it
MAX_TRIED = 32
CORRECTIONS, CORRECTION_SLOTS = 6, 1 << 13


class LastMove(Record):
    """The move that led to a position."""

    arrival: UInt16  # the piece on its new square, as a feature
    quiet: UInt16  # the move itself, if it captured nothing
    reduction: UInt8
    is_deepened: bool  # searched again, a ply deeper than usual


class Picker(Record):
    """The move picker's progress."""

    stage: UInt8
    hash_move: UInt16
    cursor: UInt16
    losing_captures: UInt16
    skip_quiets: bool
    promise: Int32  # the last quiet move's history and hints
    shields: UInt64  # see `find_shields`
    hints: Hints  # once the quiet moves are listed


class Tried(Record):
    """Moves that were searched and were not the best."""

    length: UInt8
    moves: Array[UInt16] = shape(MAX_TRIED)


class Variation(Record):
    length: UInt8
    moves: Array[UInt16] = shape(MAX_PLY + 1)


class Frame(Record):
    """One ply of the line being searched."""

    keys: Keys
    table_key: UInt64
    entry: Entry  # what the hash table knows of the position
    position: Position
    sums: TableSums
    ply: UInt8
    reversible_plies: UInt8  # since the last capture, pawn move or null move
    in_check: bool
    is_summed: bool  # whether `accumulator` has caught up with the position
    raw_evaluation: Int16  # NO_SCORE until it is needed
    evaluation: Int16  # corrected, and NO_SCORE in check
    correction: Int16
    last_move: LastMove
    excluded: UInt16  # a move that this search of the position must leave out
    killer: UInt16  # the quiet move that last refuted a sibling
    cutoffs: UInt16  # how many siblings and cousins have failed high
    picker: Picker
    tried: Tried
    legal: LegalMoves
    pv: Variation
    candidates: MoveList
    accumulator: Accumulator


class Histories(Record):
    """How moves have fared in this game."""

    quiet: Array[Int16] = shape(2, 4, 4096)  # colour, whether a route's ends are attacked, route
    noisy: Array[Int16] = shape(FEATURES, NO_KIND + 1)  # arrival, victim
    continuation: Array[Int16] = shape(FEATURES, FEATURES)  # an earlier arrival, this arrival
    # How far searches have ended from the evaluation.
    correction: Array[Int16] = shape(CORRECTIONS, CORRECTION_SLOTS, 2)  # kind, key, colour


class Probing(Record):
    """The use of tablebases inside the search."""

    pieces: int  # the most that a probed position has; 0 for no probes
    min_depth: int
    spent: int  # the nodes that pay for the probes so far
    is_paused: bool
    hits: UInt64
    wdl: int  # Python's answer
    entry: Entry


class Worker(Record):
    node_limit: UInt64  # another thread lowers it to stop the search
    nodes: UInt64  # moves made
    table: Table
    network: int  # its address, or 0 to evaluate by the tables
    seldepth: int
    root_depth: int
    root_move: Move  # the best so far
    current_move: Move  # the root move being searched, and its place in the order
    current_number: int
    null_move_from_ply: int  # no null moves nearer to the root than this
    contempt: int  # how much worse than even a draw is for the side to move at the root
    contempt_key: UInt64  # keeps hash entries apart that were made with another Contempt
    probing: Probing

    # The fields of `limits.Mode`.
    selective: bool
    memory: bool
    mvv_lva: bool
    quiescence: bool

    bridge: int  # the address of the way back into Python
    python_generates: bool
    tracing: bool
    traced: Array[int] = shape(4)  # move, alpha, beta, score

    path: Array[UInt64] = shape(FIFTY_MOVES + MAX_PLY + 1)  # keys: the game's, then the line's
    offered: Array[UInt8] = shape(MOVES)  # the root moves to choose from, as python-chess gave them
    root_nodes: Array[UInt64] = shape(4096)  # spent on each root move, by route
    frames: Array[Frame] = shape(ROOT + MAX_PLY + 2)
    histories: Histories
    workspace: Workspace


assert Worker.offset("node_limit") == 0, "`is_stopped` reads the limit as the first word"
