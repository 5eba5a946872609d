"""Physical hands: a frame as it was tracked goes in, and one comes out in which hands and objects obey contact."""

import math
from dataclasses import replace

import numpy as np

from actioncap.body.hand import Hand, Side
from actioncap.body.sensors import default_sensors
from actioncap.capture.bullet.client import LONGEST_RUN, Client
from actioncap.capture.bullet.props import FIXED, HAND, LOOSE, Props
from actioncap.capture.bullet.ragdoll import RagDoll
from actioncap.capture.contact import TOUCHING, Proximity, SensedHand
from actioncap.capture.gaps import BRIEF, has_leapt
from actioncap.capture.squeezing import Squeeze
from actioncap.capture.world import World
from actioncap.geometry.transforms import blend_poses, minimum_jerk
from actioncap.recording.frames import Frame, HandState, Recording

STEP, ITERATIONS = 1 / 240, 50
# Metres. A hand that is left behind by the first gives up, and one that turns up deeper than the second in a thing
# is not solid until it is as far out of it.
TORN_AWAY, INSIDE = 0.25, 0.008
# Seconds in which a hand that was lost with something in it rejoins the tracked one.
CATCHING_UP = 0.4


class PhysicalHands:
    """The `world` must count the `loose` objects as tracked, since their poses come with the frames from here."""

    def __init__(self, world: World, recording: Recording, loose: frozenset[str]) -> None:
        self._world, self._recording, self._client = world, recording, Client()
        # In small islands Bullet solves a motor apart from its contacts, and it then gives a fraction of its force.
        self._client.setPhysicsEngineParameter(
            fixedTimeStep=STEP, numSolverIterations=ITERATIONS, minimumSolverIslandSize=10_000
        )
        self._client.setPhysicsEngineParameter(collisionFilterMode=0)  # two bodies meet only if both masks say so
        self._props = Props(self._client, world.scene, sorted(loose), recording.tracked_objects)
        world.first_seen |= self._props.poses  # hands feel them from the first frame on
        self._hands: dict[Side, _Hand] = {}
        self._time = math.nan  # up to which it has simulated

    def feed(self, frame: Frame) -> Frame:
        self._props.follow(self._world.poses)
        for side, state in frame.hands.items():
            hand = self._recording.hands[side]
            if side in self._hands and self._hands[side].doll.hand is not hand:  # it has been measured anew
                self._hands.pop(side).doll.remove()
            if side not in self._hands:
                self._hands[side] = _Hand(self._client, self._world, hand, state)
            self._hands[side].follow(frame.time, state, self._props)
        for side in self._hands.keys() - frame.hands.keys():
            self._hands[side].miss(frame.time)
        hands = self._hands.values()
        self._props.stir([name for hand in hands for name in hand.near], [it.gripped for it in hands if it.gripped])
        if steps := self._steps_to(frame.time):
            self._props.run(steps, STEP)
            for it in hands:
                it.doll.read()
        stopped = {side: self._hands[side].doll.state for side in frame.hands}
        return replace(frame, hands=stopped, objects={**frame.objects, **self._props.poses})

    def close(self) -> None:
        self._client.disconnect()

    def _steps_to(self, time: float) -> int:
        start = time if math.isnan(self._time) else max(self._time, time - LONGEST_RUN)
        steps = max(round((time - start) / STEP), 0)
        self._time = start + steps * STEP
        return steps


class _Hand:
    """Decides what a rag doll aims at, and what it can't pass through."""

    def __init__(self, client: Client, world: World, hand: Hand, state: HandState) -> None:
        self.doll, self._sensed, self._world = RagDoll(client, hand, state), SensedHand(hand, default_sensors()), world
        self.near: list[str] = []  # loose objects
        self._squeeze = Squeeze(self._sensed)
        self._solid, self._seen, self._wrist = False, -math.inf, state.wrist
        self._resumed = -math.inf, state.wrist  # when it last came back with something in it, and where it had waited

    @property
    def gripped(self) -> str | None:
        return self._squeeze.name

    def follow(self, time: float, tracked: HandState, props: Props) -> None:
        doll, world, away = self.doll, self._world, time - self._seen
        is_back = away > BRIEF or has_leapt(self._wrist, tracked.wrist, away)
        if is_back and self.gripped:
            self._resumed = time, doll.state.wrist
        turned_up = is_back and not self.gripped
        torn_away = not self.gripped and math.dist(tracked.wrist[:3, 3], doll.state.wrist[:3, 3]) > TORN_AWAY
        self._seen, self._wrist = time, tracked.wrist
        if turned_up or torn_away or not self._solid:
            doll.put(tracked)
            least, felt = -INSIDE if turned_up else INSIDE, self._felt(tracked)
            self._solid = all(felt[name].gap > least for name in felt.keys() & props.solids)
        # The fingers are judged where the wrist has got to, since it lags with what it carries.
        intent = HandState(doll.state.wrist, tracked.angles)
        felt = self._felt(intent) if self._solid else {}
        self.near = [name for name in felt if name in props.poses]
        placed = {name: (world.scene.objects[name].shape, props.poses[name]) for name in self.near}
        angles = self._squeeze.posture(intent, placed)
        doll.aim(HandState(self._eased(time, tracked.wrist), angles), gripping=bool(self.gripped))
        # A control goes by how far fingers reach into it, so its housing must not keep them out.
        at_control = any(name in world.controls and it.gap < TOUCHING for name, it in felt.items())
        doll.collide(HAND, 0 if not self._solid else LOOSE if at_control else LOOSE | FIXED)

    def miss(self, time: float) -> None:
        """A lost hand keeps hold of what it has. An empty one is soon out of the way."""
        if not self.gripped and time - self._seen > BRIEF:
            self._solid, self.near = False, []
            self.doll.collide(HAND, 0)

    def _eased(self, time: float, wrist: np.ndarray) -> np.ndarray:
        """A jerk to where the hand is seen again would fling what it holds."""
        since, waiting = self._resumed
        phase = (time - since) / CATCHING_UP
        return blend_poses(waiting, wrist, minimum_jerk(np.array([phase])))[0] if phase < 1 else wrist

    def _felt(self, state: HandState) -> dict[str, Proximity]:
        return self._world.felt_by(self._sensed, self._sensed.place(state)[0])
