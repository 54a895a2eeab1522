"""What the commands do with files of positions: stream them, and report on the results."""

import json
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Protocol

from secateur.cli.status import Status, is_closed_pipe, tell
from secateur.cli.terminal import progress_bar, say
from secateur.epd import BadRecord, EpdRecord
from secateur.text import STANDARD_INPUT, text_lines

MOST_LISTED = 20
LARGEST_COUNTED_BYTES = 20_000_000


class Tally[Result](Protocol):
    """Sums up results as they arrive, in a fixed amount of memory."""

    def add(self, result: Result) -> Status: ...

    def summary(self) -> dict[str, Any]: ...

    def show(self) -> None: ...


class Shortlist:
    """The first few rows of a table, and the number of them all."""

    def __init__(self) -> None:
        self.rows: list[Any] = []
        self.count = 0

    def add(self, row: object) -> None:
        self.count += 1
        if self.count <= MOST_LISTED:
            self.rows.append(row)

    def introduce(self, title: str) -> None:
        if self.count:
            rest = f" (the first {MOST_LISTED}; --json has all)" if self.count > MOST_LISTED else ""
            say(f"{title}: {self.count:,}{rest}", "bold")


def read_all(
    paths: Sequence[Path],
    read: Callable[[Path, str | None], Iterator[EpdRecord | BadRecord]],
    encoding: str | None,
) -> Iterator[EpdRecord | BadRecord]:
    def read_one(path: Path) -> Iterator[EpdRecord | BadRecord]:
        try:
            records = read(path, encoding)
            yield next(records, BadRecord(str(path), 1, "the file holds no position"))
            yield from records
        except (OSError, ValueError) as error:
            yield BadRecord(str(path), 1, str(error))

    return chain.from_iterable(map(read_one, paths))


def name_file(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def name_suite(paths: Sequence[Path]) -> str:
    names = ", ".join(map(name_file, paths))
    return f"Suite: {names or 'our own (name a FILE, or - for standard input)'}"


def run_suite(
    results: Generator[Any],
    paths: Sequence[Path],
    tally: Tally[Any],
    as_json: bool,
    title: str = "",
) -> Status:
    """However the run ends, what was finished is reported, and JSON output is a whole document."""
    status, finished, bad_records, complete = Status.OK, 0, 0, False
    lines_before: dict[str, int] = {}

    def count_lines() -> int | None:
        counts = count_lines_of(paths)
        lines_before.update(zip(map(str, paths), accumulate(counts, initial=0), strict=False))
        return sum(counts) or None

    if as_json:
        print('{"results": [')
    try:
        with progress_bar("Running", count_lines) as advance, closing(results):
            for result in results:
                advance(lines_before.get(result.file, 0) + result.line)
                if isinstance(result, BadRecord):
                    tell(result)
                    status, bad_records = max(status, Status.BAD_INPUT), bad_records + 1
                    continue
                if as_json:
                    print(f"{',' if finished else ' '}{json.dumps(asdict(result))}")
                status, finished = max(status, tally.add(result)), finished + 1
        complete = True
    except KeyboardInterrupt:
        tell(f"interrupted, with {finished:,} finished")
        status = Status.INTERRUPTED
    except (OSError, ValueError) as error:
        if is_closed_pipe(error):
            raise
        tell(error)
        status = max(status, Status.BAD_INPUT)

    if as_json:
        counts = {"complete": complete, "positions": finished, "bad_records": bad_records}
        summary = {"files": list(map(str, paths))} | counts
        print(f'], "summary": {json.dumps(summary | tally.summary(), indent=2)}}}')
    elif finished:
        if title:
            say(title, "bold")
            say()
        tally.show()
        if bad_records and title:
            say(f"Bad records, not run: {bad_records:,}", "bold red")
    return status


def count_lines_of(paths: Sequence[Path]) -> list[int]:
    """For a progress bar. Nothing for a pipe, which can be read only once, or for huge files."""
    if all(path != STANDARD_INPUT and path.is_file() for path in paths) and (
        sum(path.stat().st_size for path in paths) <= LARGEST_COUNTED_BYTES
    ):
        with suppress(ValueError):  # the run itself will report it
            return [sum(1 for _ in text_lines(path)) for path in paths]
    return []


def label(result: Any) -> str:
    """What to call a position in a table: its id, or else its place."""
    return str(result.id or f"{Path(result.file).name}:{result.line}")
