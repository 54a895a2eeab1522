"""Has the teacher label fresh examples, on several threads."""

import numpy as np

from training.examples import Walk, make_examples
from training.optimiser import Map
from training.pool import Example, Records
from training.selfplay import Player
from training.teacher import Teacher


class Labeller:
    def __init__(self, teacher: Teacher, samples: Records, threads: int = 1) -> None:
        """The games start near the positions of `samples`."""
        self._teacher, self._walks = teacher, Walk.zeros(threads)
        self._players = [Player() for _ in range(threads)]
        self._starts = np.ascontiguousarray(samples["position"])

    def make(self, count: int, random: np.random.Generator, run: Map = map) -> Records:
        examples = Example.zeros(count)

        def fill(walk: Walk, player: Player, part: Records, seed: int) -> bool:
            made = make_examples(self._teacher, walk, player.worker, self._starts, part, seed)
            return made == len(part)

        seeds = random.integers(2**32, size=len(self._walks))
        parts = np.array_split(examples, len(seeds))
        if not all([*run(fill, self._walks, self._players, parts, seeds)]):
            raise ValueError("the games hold too few quiet positions to train on")
        return examples
