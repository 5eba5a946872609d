"""Puts a device's readings on the clock that all devices share. Seconds."""

import math
from collections.abc import Sequence

# Readings are at least the first apart. Those that arrive in one piece with no clock are at most the second.
TICK, SLOWEST_STEP = 1e-4, 1 / 30
# Two clocks drift apart by at most the first share of the time. A wrong offset is mended at the second.
DRIFT, SLEW = 2e-4, 0.05
# A reading this little behind the last was overtaken on the way. Further back, the device's clock was reset.
OVERTAKEN = 0.25
# A step this much longer than on the computer's clock is a fault of the device's.
LEAP = 10.0


def spread(sent: Sequence[float | None], since: float, now: float) -> list[float]:
    """When readings that were held up, and are all here `now`, would have arrived one by one.

    `sent` is the device's clock for each, if any. None of them had come at the time `since`.
    """
    step, last = min((now - since) / len(sent), SLOWEST_STEP), sent[-1]
    ages = (
        last - time if time is not None and last is not None and 0 <= last - time < LEAP else later * step
        for later, time in zip(reversed(range(len(sent))), sent, strict=True)
    )
    return [max(now - age, since) for age in ages]


class Clock:
    """A device's own clock gives the steps. The readings that were quickest on their way give the offset."""

    def __init__(self, *, alone: bool) -> None:
        """A device that is `alone` has nothing to keep in step with, so its clock is followed exactly."""
        self._alone = alone
        self._time = self._arrival = -math.inf
        self._sent: float | None = None

    def stamp(self, sent: float | None, arrival: float) -> float | None:
        """The time of a reading, from the device's clock if any and the computer's. None if it is out of date."""
        sent = sent if sent is not None and math.isfinite(sent) else None
        step, waited = 0.0 if sent is None or self._sent is None else sent - self._sent, arrival - self._arrival
        if -OVERTAKEN < step < 0 and waited < OVERTAKEN:
            return None
        if 0 < step < waited + LEAP:
            time = self._time + step
            if not self._alone:
                time += min(max(arrival - time, -SLEW * step), DRIFT * step)
        else:
            time = self._time + waited if self._alone and self._time > arrival else arrival
        self._time, self._arrival, self._sent = max(time, self._time + TICK), arrival, sent
        return self._time
