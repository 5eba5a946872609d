"""Gives grasps the labels that a user has taught."""

import logging
from collections.abc import Iterable

from actioncap.body.hand import Side
from actioncap.events.model import Event, GraspLabel
from actioncap.models.glove_grasps import GloveClassifier, Wearer
from actioncap.recording.readings import Bends, Glove
from actioncap.scene.annotation import GraspType

log = logging.getLogger(__name__)


class GraspNamer:
    """For one person, whose hands it gets used to."""

    def __init__(self, classifier: GloveClassifier, earlier: Iterable[Event] = ()) -> None:
        """`earlier` are the person's events, oldest first. Only their readings are used, never their labels."""
        self._classifier = classifier
        self._earlier = [event for event in earlier if event.type == "grasp"]
        self._wearers: dict[tuple[Side, Glove], Wearer] = {}
        self._foreign: set[Glove] = set()

    def name(self, side: Side, bends: Bends) -> tuple[GraspLabel | None, GraspType | None]:
        """Neither, for another kind of glove than it was taught with. A label that is a type is only the type."""
        glove, taxonomy = bends.glove, self._classifier.taxonomy
        if (columns := self._classifier.columns(glove)) is None:
            if glove not in self._foreign:
                self._foreign.add(glove)
                log.warning("the grasps were not taught with a %s, so its posture gives their types", glove.model)
            return None, None
        if (wearer := self._wearers.get((side, glove))) is None:
            wearer = self._wearers[side, glove] = Wearer(self._classifier)
            for event in self._earlier:
                same = (event.side, event.glove) == (side, glove.model)
                if same and event.sensor_data is not None and len(event.sensor_data) == len(glove.sensors):
                    wearer.classify(event.sensor_data[columns])
        index = wearer.classify(bends.values[columns])
        label = GraspLabel(taxonomy.name, taxonomy.labels[index])
        return None if label.is_schlesingers else label, taxonomy.types[index]
