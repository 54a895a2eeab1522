"""Shares work out among processes that each hold one `secateur.Engine`."""

from argparse import Namespace
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from secateur.cli.batch.parallel import spread
from secateur.cli.builtin_engine import announce_compile, open_engine, read_options

if TYPE_CHECKING:
    from secateur import Engine


class Analyst:
    def __init__(
        self, settings: Sequence[tuple[str, str]], task: Callable[[Engine, Any], Any]
    ) -> None:
        self.engine = open_engine(settings)
        self.task = task

    def __call__(self, item: Any) -> Any:
        return self.task(self.engine, item)

    def close(self) -> None:
        self.engine.close()


def map_on_engines[Item, Result](
    task: Callable[[Engine, Item], Result], items: Iterable[Item], args: Namespace
) -> Generator[Result]:
    """Runs `task(engine, item)` for each item, as `add_batch_arguments` lets the user choose."""
    read_options(args.option)  # refuses a bad value before any process starts
    if not args.scheduler:
        announce_compile()
    return spread(partial(Analyst, args.option, task), items, args.jobs, args.scheduler)
