"""Seeded random tasks over every class of object and both hands, as XML, with what they should come to."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple


class Thing(NamedTuple):
    kind: str
    placing: str  # attributes, with {x}, {y} and {turn} for its place on the table
    settings: tuple[float | str, ...] = ()  # to choose from; the first is its start


TABLE_AHEAD = 0.55
SMALL = {
    "button": Thing("DiscreteStateObject", 'position="{x} {y} 0.78"'),
    "toggle_switch": Thing("DiscreteStateObject", 'position="{x} {y} 0.75"', ("OFF", "ON")),
    "rocker_switch": Thing("DiscreteStateObject", 'position="{x} {y} 0.75"', ("OFF", "ON")),
    "lever": Thing("DiscreteStateObject", 'position="{x} {y} 0.7"', ("neutral", "back", "forward")),
    "gear_lever": Thing("DiscreteStateObject", 'position="{x} {y} 0.72"', ("N", "1", "2", "3", "4", "5", "R")),
    "knob": Thing("RotatableObject", 'position="{x} {y} 0.88" rotation="0 -70 0"', (0, 40, 85, 120)),
    "slider": Thing("SlidableObject", 'position="{x} {y} 0.78"', (0, 0.03, 0.065, 0.1)),
    "display": Thing("FixedObject", 'position="{x} {y} 0.9" rotation="0 -70 0"'),
    "bottle": Thing("MovableObject", 'position="{x} {y} 0.75"'),
    "mug": Thing("MovableObject", 'position="{x} {y} 0.75"'),
    "box": Thing("MovableObject", 'position="{x} {y} 0.75"'),
}
LARGE = {
    "drawer": Thing("SlidableObject", 'position="{x} {y} 0.8" rotation="0 0 {turn}"', (0, 0.05, 0.1, 0.15)),
    "door": Thing("RotatableObject", 'position="{x} {y} 0.75" rotation="0 0 {turn}"', (0, 20, 45)),
}
WHEEL = Thing("RotatableObject", 'position="0.42 0 1.05" rotation="0 -65 0"', (0, -60, -25, 30, 65))
VERBS = {"SlidableObject": "Shift", "RotatableObject": "Rotate", "DiscreteStateObject": "Switch"}


@dataclass
class RandomTask:
    xml: str = ""
    actions: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # by unit's tag: kinds and objects
    # By object: its last state or value, or a movable one's x, y and yaw.
    ends: dict[str, str | float | tuple[float, float, float]] = field(default_factory=dict)
    tracked: list[str] = field(default_factory=list)


def random_task(seed: int) -> RandomTask:
    random, task, things, places = Random(seed), RandomTask(), {}, {}
    with_wheel = random.random() < 0.25
    for hand, sign in (("RightHand", -1), ("LeftHand", 1)):
        for slot in ["outer"] if with_wheel else ["inner", "outer"]:
            name, thing = random.choice(list((SMALL if slot == "inner" else SMALL | LARGE).items()))
            x, y = (0.42, 0.15) if slot == "inner" else (0.55, 0.72) if name in LARGE else (0.36, 0.45)
            things[key := f"{name}-{hand[0]}{slot[0]}"] = thing, hand
            places[key] = {"x": x, "y": sign * y, "turn": sign * 50}
    if with_wheel:
        things["steering_wheel-1"], places["steering_wheel-1"] = (WHEEL, "Bimanual"), {}

    def action(name: str, hand: str) -> str:
        thing = things[name][0]
        if thing.kind == "MovableObject":
            kind, goal = _move(random, task, name, places[name])
        elif thing.settings:
            now = task.ends.get(name, thing.settings[0])
            task.ends[name] = setting = random.choice([other for other in thing.settings if other != now])
            kind = VERBS[thing.kind]
            goal = f'{"targetState" if kind == "Switch" else "targetValue"}="{setting}"'
        else:
            kind, goal = "Touch", ""
        task.actions.setdefault(hand, []).append((kind, name))
        return f'<{kind} targetObject="{name}" {goal}/>'

    def unit(hand: str, names: list[str]) -> str:
        actions = "".join(action(name, hand) for name in random.sample(names, random.randint(1, len(names))))
        return f'<{hand} startTime="{random.uniform(0, 0.6):.2f}">{actions}</{hand}>'

    def one_handed() -> str:
        hands = random.sample(["RightHand", "LeftHand"], random.randint(1, 2))
        tag = random.choice(["Parallel", "Sequential"])
        units = (unit(hand, [name for name in things if things[name][1] == hand]) for hand in hands)
        return f"<{tag}>{''.join(units)}</{tag}>"

    parts = [one_handed() for _ in range(random.randint(1, 2))]
    if with_wheel:
        parts.append(unit(random.choice(["Bimanual", "Bimanual", "RightHand", "LeftHand"]), ["steering_wheel-1"]))
    task.tracked = [
        name for name, (thing, _) in things.items() if thing.kind == "MovableObject" and random.random() < 0.5
    ]
    objects = "".join(
        f'<{thing.kind} id="{name}" annotation="{name.partition("-")[0]}.xso" {thing.placing.format(**places[name])}/>'
        for name, (thing, _) in things.items()
    )
    table = f'<Actor position="0 0 0.54"/><FixedObject id="Table" annotation="table.xso" position="{TABLE_AHEAD} 0 0"/>'
    task.xml = f'<Actions><Scene floor="0">{table}{objects}</Scene>{"".join(parts)}</Actions>'
    return task


def _move(random: Random, task: RandomTask, name: str, home: dict[str, float]) -> tuple[str, str]:
    before = task.ends.get(name)
    x, y, yaw = before if isinstance(before, tuple) else (home["x"], home["y"], 0.0)
    kind = random.choice(["PickAndPlace", "PickAndPlace", "Translate", "Turn"])
    if kind == "Turn":
        yaw = random.choice([other for other in (-35, 0, 35) if other != yaw])
        goal = f'targetRotation="0 0 {yaw}"'
    else:
        x = random.choice([other for other in (home["x"] + step for step in (-0.07, 0, 0.08)) if other != x])
        goal = f'targetPosition="{x} {y} 0.75"'
    task.ends[name] = x, y, yaw
    return kind, goal
