"""Workers on a Dask cluster, which share no disk with the study."""

import logging
import uuid
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event, Lock

from distributed import CancelledError, Client, Future, KilledWorker

from actioncap.ergonomics.digest import program
from actioncap.ergonomics.job import PATIENCE, Job, Trial
from actioncap.ergonomics.trial import Outcome
from actioncap.errors import ActioncapError, InputError

CONNECTING_SECONDS = 10
# The scheduler holds this many trials at a time: enough to keep a large cluster busy and to make an elastic one grow.
MOST_PENDING = 2000
_SAME_EVERYWHERE = "the scheduler and every worker need the same actioncap as the study"
# A worker's threads would share replay's caches, and gain nothing by it.
_ONE_AT_A_TIME = Lock()
log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Client | None = None
        self._sent: tuple[Job, Future] | None = None
        self._pending: dict[Future, Trial] = {}

    def work(self, job: Job, trials: list[Trial], stop: Event) -> Iterator[Outcome]:
        client = self._client = self._client or self._connected()
        client.cancel(list(self._pending))  # those of an abandoned run
        pending = self._pending = {}
        packed, waiting, finished = self._send(client, job), iter(trials), SimpleQueue[Future]()
        while not stop.is_set():
            if len(pending) <= MOST_PENDING // 2 and (more := list(islice(waiting, MOST_PENDING // 2))):
                futures = client.map(_do, more, packed=packed, version=program(), pure=False)
                for future, trial in zip(futures, more, strict=True):
                    pending[future] = trial
                    future.add_done_callback(finished.put)
            if not pending:
                return
            with suppress(Empty):
                future = finished.get(timeout=PATIENCE)
                yield self._outcome(future, job, pending.pop(future))

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _connected(self) -> Client:
        try:
            client = self._client = Client(self._address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at '{self._address}': {error}") from error
        try:
            versions = {"the scheduler": client.run_on_scheduler(program), **client.run(program)}
        except (ImportError, AttributeError) as error:
            raise InputError(f"{self._address}: {error}; {_SAME_EVERYWHERE}") from error
        for name, version in versions.items():
            _check_version(name, version, program())
        if len(versions) == 1:
            log.warning("%s has no workers yet. Waiting for them.", self._address)
        return client

    def _send(self, client: Client, job: Job) -> Future:
        """As a task and not as scattered data, so that it outlives every worker. Each of them fetches it once."""
        if self._sent is None or self._sent[0] is not job:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent = job, client.submit(bytes, job.packed, key=f"job-{uuid.uuid4().hex}")
        return self._sent[1]

    def _outcome(self, future: Future, job: Job, trial: Trial) -> Outcome:
        try:
            return future.result()
        except KilledWorker:  # the scheduler has tried it on several
            return job.crashed(trial)
        except (CancelledError, OSError) as error:
            raise ActioncapError(f"the Dask scheduler at '{self._address}' was lost") from error


def _do(trial: Trial, packed: bytes, version: str) -> Outcome:
    _check_version("a worker", program(), version)  # it may have joined since the start
    with _ONE_AT_A_TIME:
        return _unpacked(packed).do(trial)


_unpacked = lru_cache(maxsize=2)(Job.unpacked)


def _check_version(who: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise InputError(f"{who} has actioncap {theirs} and the study has {ours}; {_SAME_EVERYWHERE}")
