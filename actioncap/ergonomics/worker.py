"""A worker's own process. It imports little until it is deaf to Ctrl-C, which is for the study to answer."""

import logging
import signal
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from types import SimpleNamespace

READY = "ready"


def serve(pipe: Connection) -> None:
    """Answer each trial with its outcome, after any records of the log, until the study ends or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from actioncap.ergonomics.job import Job

    log = logging.getLogger("actioncap")
    log.addHandler(QueueHandler(SimpleNamespace(put_nowait=pipe.send)))
    log.setLevel(logging.INFO)
    with suppress(EOFError, OSError):
        pipe.send(READY)
        while True:
            packed, trial = pipe.recv()
            if packed:
                job = Job.unpacked(packed)
            pipe.send(job.do(trial))
