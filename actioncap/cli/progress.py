"""Long work at a terminal: a bar on standard error, and Ctrl-C."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

INTERRUPTED = 130
# Seconds between lines, where standard error is a log that can't redraw a bar.
LINE_EVERY = 30.0
log = logging.getLogger(__name__)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields what to call with the counts done and in all. Nothing shows until the first call."""
    if not sys.stderr.isatty():
        yield _lines(label)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left"
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4, redirect_stdout=False)

    def show(done: int, total: int) -> None:
        if not bar.tasks:  # what was done before must not count towards the speed
            bar.add_task(label, completed=done, total=total)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield show
    finally:
        bar.stop()


@contextmanager
def stopping_on_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C, or a request to terminate, sets the event. A second one interrupts at once."""
    stop = threading.Event()

    def handle(_number: int, _frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        threading.Thread(target=stop.set).start()  # the thread that is interrupted may hold the event's lock

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _lines(label: str) -> Callable[[int, int], None]:
    last = -LINE_EVERY

    def tell(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= LINE_EVERY:
            last = time.monotonic()
            log.info("%s: %s of %s", label, f"{done:,}", f"{total:,}")

    return tell
