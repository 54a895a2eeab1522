"""The engines of one worker, started once and kept for all of its positions."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from secateur.cli.batch.parallel import spread
from secateur.cli.builtin_engine import BuiltinEngine, announce_compile, read_options
from secateur.cli.external_engine import ExternalEngine

Player = BuiltinEngine | ExternalEngine


@dataclass(frozen=True)
class Lineup:
    """Which engines run, and where. Each setting goes to every engine that has that option."""

    own: bool = True
    commands: Sequence[str] = ()
    settings: Sequence[tuple[str, str]] = ()
    timeout: float = 30.0
    jobs: int | None = None
    scheduler: str | None = None

    def map[Item, Result](
        self, task: Callable[[Team, Item], Result], items: Iterable[Item]
    ) -> Generator[Result]:
        """Runs `task(team, item)` for each item. The task must be picklable."""
        if self.own:
            read_options(self.own_settings)  # refuses a bad value before any process starts
            if not self.scheduler:
                announce_compile()
        return spread(partial(Team, self, task), items, self.jobs, self.scheduler)

    @property
    def own_settings(self) -> list[tuple[str, str]]:
        return [
            each for each in self.settings if not self.commands or BuiltinEngine.has_option(each[0])
        ]


class Team:
    def __init__(self, lineup: Lineup, task: Callable[[Team, Any], Any]) -> None:
        self.task = task
        self.lineup = lineup
        self.players: list[Player] = []
        try:
            for command in lineup.commands:
                self.players.append(ExternalEngine(command, lineup.settings, lineup.timeout))
            if lineup.own:
                self.players.insert(0, self.own)
            for name, _ in lineup.settings:
                if not any(player.has_option(name) for player in self.players):
                    raise ValueError(f"no engine has the option {name!r}")
        except ValueError:
            self.close()
            raise

    @cached_property
    def own(self) -> BuiltinEngine:
        return BuiltinEngine(self.lineup.own_settings if self.lineup.own else ())

    def __call__(self, item: Any) -> Any:
        return self.task(self, item)

    def close(self) -> None:
        for player in self.players:
            player.close()
