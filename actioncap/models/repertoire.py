"""The models that a replay draws on: the shipped ones, or someone's own."""

from dataclasses import dataclass, field

from actioncap.models.classifier import GraspClassifier, grasp_classifier
from actioncap.models.postures import PostureModel, posture_model
from actioncap.models.reaches import ReachModel, reach_model


@dataclass(frozen=True, eq=False)
class Repertoire:
    postures: PostureModel = field(default_factory=posture_model)
    reaches: ReachModel = field(default_factory=reach_model)
    grasp_types: GraspClassifier = field(default_factory=grasp_classifier)
