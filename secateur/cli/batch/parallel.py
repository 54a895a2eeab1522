"""Spreads a stream of work over local processes or a Dask cluster, and keeps its order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from itertools import islice
from time import perf_counter
from typing import Any, Protocol

BATCH_SECONDS = 0.1  # long enough to hide the cost of sending it, short enough to share out evenly
LARGEST_BATCH = 32
BATCHES_PER_WORKER = 32  # read ahead, so that one slow item does not leave the other workers idle
CLUSTER_TIMEOUT = 10
WINDOWS_MAX_PROCESSES = 61


class Handler[Item, Result](Protocol):
    """Holds what is slow to start, such as engines, from one item to the next."""

    def __call__(self, item: Item, /) -> Result: ...

    def close(self) -> None:
        """Ends the work in hand. Called from another thread."""


# The handlers in this process, by run and thread. A cluster's processes outlive a run.
HANDLERS: dict[tuple[str, int], Handler[Any, Any]] = {}


def spread[Item, Result](
    start_handler: Callable[[], Handler[Item, Result]],
    items: Iterable[Item],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result]:
    """Each item's result, in order. On Ctrl-C the finished ones come, and then it is raised."""
    run = os.urandom(8).hex()
    remaining = iter(items)
    pending: deque[Future[tuple[list[Result], float]]] = deque()
    size = 1
    with cluster(scheduler, run) if scheduler else processes(jobs, run) as (executor, workers):
        try:
            while True:
                while len(pending) < workers * BATCHES_PER_WORKER and (
                    batch := list(islice(remaining, size))
                ):
                    pending.append(executor.submit(run_batch, run, start_handler, batch))
                if not pending:
                    return
                while not pending[0].done():
                    wait([pending[0]], timeout=0.2)  # Windows hides Ctrl-C from an endless wait
                results, seconds = pending.popleft().result()
                size = min(size + 1, LARGEST_BATCH, 1 + int(BATCH_SECONDS * len(results) / seconds))
                yield from results
        except KeyboardInterrupt:
            for future in [each for each in pending if each.done() and not each.exception()]:
                yield from future.result()[0]
            raise
        except (BrokenExecutor, CancelledError) as error:
            raise OSError("a worker process died, or the cluster went away") from error


def run_batch[Item, Result](
    run: str, start_handler: Callable[[], Handler[Item, Result]], batch: list[Item]
) -> tuple[list[Result], float]:
    key = run, threading.get_ident()
    if key not in HANDLERS:
        HANDLERS[key] = start_handler()
    start = perf_counter()
    return [HANDLERS[key](item) for item in batch], max(perf_counter() - start, 1e-6)


def close_handlers(run: str) -> None:
    for key in [key for key in list(HANDLERS) if key[0] == run]:
        HANDLERS.pop(key).close()


@contextmanager
def processes(jobs: int | None, run: str) -> Iterator[tuple[Executor, int]]:
    jobs = jobs or os.process_cpu_count() or 1
    if sys.platform == "win32":
        jobs = min(jobs, WINDOWS_MAX_PROCESSES)
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    with ProcessPoolExecutor(jobs, context, hold_lifeline, (lifeline, run)) as executor, our_end:
        yield executor, jobs


def hold_lifeline(lifeline: Any, run: str) -> None:
    """Ends this process, even in mid-search, once its parent closes the pipe or is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        close_handlers(run)
        os._exit(0)

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent to act on
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str, run: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask: install secateur[dask]") from None

    with Client(address, timeout=CLUSTER_TIMEOUT, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=CLUSTER_TIMEOUT)
        executor = client.get_executor(pure=False)
        try:
            yield executor, sum(client.nthreads().values())
        except KilledWorker as error:
            raise OSError("the same positions killed one worker after another") from error
        except RuntimeError as error:
            if not isinstance(error.__cause__, ImportError):
                raise
            raise OSError(f"install Secateur on the scheduler too: {error.__cause__}") from error
        finally:
            if client.status == "running":
                executor.shutdown(wait=False)
                client.run(close_handlers, run, on_error="ignore")
