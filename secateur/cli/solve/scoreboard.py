"""Adds up the outcomes of `secateur solve`: by engine, by rating band, and against a baseline."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from secateur.cli.batch.run import Shortlist, label
from secateur.cli.solve.solver import Attempt, Outcome
from secateur.cli.status import Status, tell
from secateur.cli.terminal import print_table, say
from secateur.text import text_lines

BAND_WIDTH = 200
LONGEST_COMMENT = 40
NOISE_LEVEL = 0.05

Baseline = dict[tuple[str, str], bool]  # whether Secateur solved a position, by its id and FEN


def read_baseline(path: Path) -> Baseline:
    try:
        results = json.loads("\n".join(text_lines(path)))["results"]
        return {(each["id"], each["fen"]): each["attempts"][0]["solved"] for each in results}
    except ValueError, LookupError, TypeError, RecursionError:
        raise ValueError(f"{path} is not the output of `secateur solve --json`") from None


@dataclass
class Score:
    """One engine's sums."""

    engine: str
    solved: int = 0
    errors: int = 0
    points: int = 0
    nodes: int = 0
    seconds: float = 0.0
    seconds_to_solution: float = 0.0

    def add(self, attempt: Attempt) -> None:
        self.solved += attempt.solved
        self.errors += bool(attempt.error)
        self.points += attempt.points
        self.nodes += attempt.nodes
        self.seconds += attempt.seconds
        self.seconds_to_solution += attempt.seconds_to_solution or 0


class Scoreboard:
    def __init__(self, evaluator: str, baseline: Baseline | None = None) -> None:
        self.evaluator, self.baseline = evaluator, baseline
        self.positions = self.most_points = self.compared = self.solved_before = 0
        self.scores: list[Score] = []
        # By lowest rating: the number of puzzles, and then how many each engine solved.
        self.bands: dict[int, list[int]] = defaultdict(lambda: [0] * (1 + len(self.scores)))
        self.failures = Shortlist()
        self.gained: list[str] = []
        self.lost: list[str] = []

    def add(self, outcome: Outcome) -> Status:
        attempts = outcome.attempts
        self.scores = self.scores or [Score(attempt.engine) for attempt in attempts]
        self.positions += 1
        self.most_points += outcome.most_points
        for score, attempt in zip(self.scores, attempts, strict=True):
            score.add(attempt)
            if attempt.error:
                tell(f"{outcome.file}:{outcome.line}: {attempt.engine}: {attempt.error}")
        if outcome.rating is not None:
            band = self.bands[outcome.rating // BAND_WIDTH * BAND_WIDTH]
            for index, count in enumerate([1, *(attempt.solved for attempt in attempts)]):
                band[index] += count
        if not all(attempt.solved for attempt in attempts):
            self.failures.add(failure_row(outcome))

        solved, solved_before = attempts[0].solved, self.compare(outcome)
        if any(attempt.error for attempt in attempts):
            return Status.ENGINE_FAULT
        return Status.OK if solved or solved_before is False else Status.FAILED

    def compare(self, outcome: Outcome) -> bool | None:
        """Whether the baseline solved this position, if it has it. Notes a gain or a loss."""
        before = (self.baseline or {}).get((outcome.id, outcome.fen))
        if before is not None:
            self.compared += 1
            self.solved_before += before
            if before != outcome.attempts[0].solved:
                (self.lost if before else self.gained).append(label(outcome))
        return before

    def summary(self) -> dict[str, Any]:
        bands = [
            {"from": low, "to": low + BAND_WIDTH - 1, "puzzles": puzzles, "solved": solved}
            for low, (puzzles, *solved) in sorted(self.bands.items())
        ]
        return {
            "evaluator": self.evaluator,
            "most_points": self.most_points,
            "engines": [asdict(score) for score in self.scores],
            "rating_bands": bands,
            "baseline": None if self.baseline is None else self.changes(),
        }

    def changes(self) -> dict[str, Any]:
        p_value = sign_test(len(self.gained), len(self.lost))
        return {
            "compared": self.compared,
            "gained": self.gained,
            "lost": self.lost,
            "solved_before": self.solved_before,
            "solved_now": self.solved_before + len(self.gained) - len(self.lost),
            "p_value": p_value,
            "beyond_noise": p_value < NOISE_LEVEL,
        }

    def verdict(self) -> str:
        if not self.compared:
            return "No verdict: the baseline has none of these positions."
        changes = self.changes()
        now, before = changes["solved_now"], changes["solved_before"]
        totals = f"Solved {now:,} of {self.compared:,}, against {before:,} in the baseline"
        if now == before:
            return f"{totals}: no difference."
        change = "better" if now > before else "worse"
        finding = f"{change}, beyond noise" if changes["beyond_noise"] else "within noise"
        return f"{totals}: {finding} (sign test, p = {changes['p_value']:.2g})."

    def show(self) -> None:
        names = [score.engine for score in self.scores]
        self.failures.introduce("Not solved")
        print_table(["Position", "Solution", *names, "Comment"], self.failures.rows)
        print_table(
            ["Rating", *(f">{name}" for name in names)],
            (
                [f"{low}-{low + BAND_WIDTH - 1}", *(share(count, puzzles) for count in solved)]
                for low, (puzzles, *solved) in sorted(self.bands.items())
            ),
        )
        print_table(
            ["Engine", ">Solved", ">Points", ">Errors", ">Mean time to solution", ">Search time"],
            map(self.score_row, self.scores),
        )
        say(f"Secateur's evaluator: {self.evaluator}")
        if self.baseline is not None:
            say(f"Positions in the baseline: {self.compared:,} of {self.positions:,}", "bold")
            say(f"Gained {len(self.gained):,}: {', '.join(self.gained) or 'none'}", "green")
            say(f"Lost {len(self.lost):,}: {', '.join(self.lost) or 'none'}", "red")
            say(self.verdict(), "bold")

    def score_row(self, score: Score) -> list[object]:
        return [
            score.engine,
            share(score.solved, self.positions),
            share(score.points, self.most_points) if self.most_points else None,
            score.errors or None,
            f"{score.seconds_to_solution / score.solved * 1000:,.1f} ms" if score.solved else None,
            f"{score.seconds:,.2f} s",
        ]


def sign_test(gained: int, lost: int) -> float:
    """How often tosses of a coin would split the changed positions at least so unevenly."""
    ways = total = 1
    for heads in range(min(gained, lost)):
        ways = ways * (gained + lost - heads) // (heads + 1)
        total += ways
    return min(2 * total / (1 << (gained + lost)), 1.0)


def failure_row(outcome: Outcome) -> list[str]:
    answers = [
        "solved" if attempt.solved else "error" if attempt.error else attempt.played
        for attempt in outcome.attempts
    ]
    return [label(outcome), outcome.solution, *answers, outcome.comment[:LONGEST_COMMENT]]


def share(part: int, whole: int) -> str:
    return f"{part:,}/{whole:,} {part / whole:6.1%}"
