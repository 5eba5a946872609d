"""The worst cases, played again for the report's 3D view. web/src/report.ts shows them."""

import gzip
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from lxml.html import fragments_fromstring

from actioncap.ergonomics.envelope import reach_envelope
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.worst import Case, worst_cases
from actioncap.export.glb import to_glb
from actioncap.export.page import Showing, character_data, player_markup
from actioncap.export.study.chapter import Chapter
from actioncap.export.study.markup import Content, Element, number, tag
from actioncap.export.viewpoint import clearest_side
from actioncap.replay.motion import Motion
from actioncap.replay.stage import FRAME_RATE, frame_at

# Each case adds about a megabyte, and a long task is cut to so many seconds round its worst moment.
MOST_CASES, MOST_PER_SCENE, LONGEST = 6, 3, 30
# Radians round from straight ahead: a reach shows best from the side.
PROFILE = 1.6


def cases(chapters: Sequence[Chapter]) -> tuple[Content, list[dict[str, Any]]]:
    """The cards and the player, and the data for them."""
    share = min(max(MOST_CASES // len(chapters), 1), MOST_PER_SCENE)
    cards, data = list[Element](), list[dict[str, Any]]()
    for chapter in chapters[:MOST_CASES]:
        for case in worst_cases(chapter.outcomes, chapter.headline.causes, chapter.items, chapter.scores[0], share):
            person = next(person for person in chapter.people if person.id == case.person)
            scene = chapter.design.name if chapters[1:] else None
            cards.append(_card(case, person, scene))
            data.append(_data(chapter, case, chapter.play(person), scene))
    if not cards:
        return None, []
    envelopes = tag("label", tag("input", type="checkbox", id="envelopes"), " Show the reach envelopes")
    content = (
        tag("p", f"From the first {MOST_CASES} scenes.") if chapters[MOST_CASES:] else None,
        tag("p.screen", "Choose a case to play it. Drag to orbit, and scroll to zoom.", id="note"),
        tag("div.cases", cards),
        tag("div", fragments_fromstring(player_markup()), envelopes, id="player"),
    )
    return content, data


def _card(case: Case, person: Person, scene: str | None) -> Element:
    stature, weight = 1000 * person.measurements["stature"], person.measurements["weight"]
    return tag(
        "button.case",
        tag("img", alt=f"Person {person.id} at {case.moment:.1f} s"),
        tag("strong", case.title, scene and f" in {scene}"),
        tag("span.quiet", f"Person {person.id}: {person.sex}, {number(stature)} mm, {number(weight)} kg"),
        tag("span", case.detail),
        type="button",
    )


def _data(chapter: Chapter, case: Case, motion: Motion, scene: str | None) -> dict[str, Any]:
    count = LONGEST * FRAME_RATE + 1
    first = max(min(frame_at(case.moment) - count // 2, len(motion.postures) - count), 0)
    kept = slice(first, first + count)
    objects = {name: poses[kept] for name, poses in motion.objects.items()}
    excerpt = replace(motion, postures=motion.postures[kept], objects=objects)
    start, duration = first / FRAME_RATE, float(excerpt.times[-1])

    def within(time: float) -> float:
        return min(max(time - start, 0.0), duration)

    steps = [
        replace(it, start=within(it.start), contact=within(it.contact), end=within(it.end)) for it in chapter.items
    ]
    glb = gzip.compress(to_glb(excerpt), compresslevel=6, mtime=0)
    character = character_data(Showing(motion, chapter.design.timeline, scene), glb)
    character["name"] = f"Person {case.person}"
    if case.action is not None:
        wanted = -PROFILE if chapter.items[case.action].hand == "left" else PROFILE
        side = clearest_side(motion, chapter.design.timeline, wanted)
        character["set"] |= {"focus": chapter.place(motion, case.action)[0].tolist(), "side": side}
    return {
        "start": start,
        "duration": duration,
        "moment": within(case.moment),
        "steps": [asdict(step) for step in steps if step.end > step.start],
        "characters": [character],
        "envelopes": [
            {"vertices": mesh.vertices.round(3).tolist(), "faces": mesh.faces.ravel().tolist()}
            for mesh in reach_envelope(motion.character, motion.scene).values()
        ],
    }
