"""SPSA: nudge all parameters up or down at random, play the two versions, and follow the winner."""

import re
from dataclasses import dataclass, field
from random import Random

DECLARATION = re.compile(r"^(\w+) = tunable\((-?[\d_]+), (-?[\d_]+), (-?[\d_]+)\)", re.MULTILINE)

# The usual schedule. Both the nudge and the rate shrink as the run goes on.
RATE_DECAY, NUDGE_DECAY, STEADYING_SHARE = 0.602, 0.101, 0.1
LAST_NUDGE = 0.12  # of a parameter's range
LAST_RATE = 0.003  # nudges that a parameter moves for each game won
RECORDED_POINTS = 200


@dataclass
class Spsa:
    pairs: int  # of games, in the whole run
    declared: dict[str, list[int]]  # the first value, the lowest and the highest
    values: dict[str, float]
    limits: str = ""  # of the games
    played: int = 0
    is_written: bool = False
    history: list[list[float]] = field(default_factory=list)  # pairs played, then each value

    @classmethod
    def of_source(cls, source: str, pairs: int, limits: str = "") -> Spsa:
        found = {name: [*map(int, numbers)] for name, *numbers in DECLARATION.findall(source)}
        return cls(pairs, found, {name: numbers[0] for name, numbers in found.items()}, limits)

    def written_into(self, source: str) -> str:
        def declare(match: re.Match[str]) -> str:
            value = round(self.values.get(match[1], int(match[2])))
            return f"{match[1]} = tunable({value}, {match[3]}, {match[4]})"

        return DECLARATION.sub(declare, source)

    def nudges(self, pair: int) -> dict[str, float]:
        """The same for the same pair, so that a run can resume."""
        random, size = Random(pair), LAST_NUDGE * (self.pairs / (pair + 1)) ** NUDGE_DECAY
        return {
            name: random.choice((-size, size)) * (highest - lowest)
            for name, (_, lowest, highest) in self.declared.items()
        }

    def rivals(self, pair: int) -> tuple[dict[str, int], dict[str, int]]:
        nudges = self.nudges(pair).items()
        plus, minus = (
            {name: round(self._moved(name, sign * nudge)) for name, nudge in nudges}
            for sign in (1, -1)
        )
        return plus, minus

    def learn(self, lead: int) -> None:
        """From the next pair in order: the first rival's wins less its losses."""
        steady, pair = STEADYING_SHARE * self.pairs, self.played + 1
        rate = LAST_RATE * ((steady + self.pairs) / (steady + pair)) ** RATE_DECAY
        rate *= (pair / self.pairs) ** (2 * NUDGE_DECAY)  # a larger nudge must not move us further
        for name, nudge in self.nudges(self.played).items():
            self.values[name] = self._moved(name, rate * lead * nudge)
        self.played = pair
        if pair % (self.pairs // RECORDED_POINTS + 1) == 0:
            self.history.append([pair, *self.values.values()])

    def _moved(self, name: str, change: float) -> float:
        _, lowest, highest = self.declared[name]
        return max(lowest, min(self.values[name] + change, highest))
