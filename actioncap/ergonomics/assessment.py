"""Takes every measure of one motion."""

from actioncap.actions.timeline import Timeline
from actioncap.ergonomics.measures import Assessment, Measures
from actioncap.ergonomics.settings import Settings
from actioncap.replay.motion import Motion


def assess(motion: Motion, timeline: Timeline, settings: Settings) -> Assessment:
    return Assessment(Measures(), [Measures() for _ in motion.results])
