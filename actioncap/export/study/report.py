"""A study as one page that needs nothing else: the answer, its reasons scene by scene, and the methods."""

from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.summary import summarise
from actioncap.export.page import fill_page
from actioncap.export.study import answer, bodies, measured, reach, scores
from actioncap.export.study.cases import cases
from actioncap.export.study.chapter import Chapter
from actioncap.export.study.markup import Content, tag, to_text
from actioncap.export.study.methods import methods


def to_report(findings: Findings) -> bytes:
    """It plays a few people again: the worst cases, and those whose reach it draws."""
    summary = summarise(findings)
    chapters = [Chapter(findings, *each) for each in zip(findings.designs, summary.headlines, strict=True)]
    several = len(chapters) > 1
    opening = (
        [answer.answer(chapter, several) for chapter in chapters],
        answer.by_sex_and_size(summary.headlines),
        answer.compared(summary.comparisons, chapters) if several else _causes(chapters[0]),
    )
    parts: list[tuple[str, str, Content]] = (
        [("scene", f"Scene: {it.design.name}", (_causes(it), _people(it), _strain(it))) for it in chapters]
        if several
        else [("", "People and actions", _people(chapters[0])), ("", "Posture and load", _strain(chapters[0]))]
    )
    watched, data = cases(chapters)
    parts += [("watched", "The worst cases", watched), ("", "Methods", methods(findings))]
    sections = [tag(f"section.{style}", tag("h2", title), content) for style, title, content in parts]
    sections = [section for section in sections if len(section) > 1]
    links = []
    for number, section in enumerate(sections, 1):
        section.set("id", f"part-{number}")
        links.append(tag("a", section[0].text, href=f"#part-{number}"))
    scenes = f"{len(chapters)} scenes" if several else f"Scene: {chapters[0].design.name}"
    header = tag(
        "header",
        tag("p.kicker", "Ergonomic study"),
        tag("h1", findings.title),
        tag("p.quiet", f"{scenes}. {findings.population.description}"),
    )
    main = tag("main.several" if several else "main", opening, sections)
    return fill_page("report", f"{findings.title}: ergonomic study", to_text(header, tag("nav", links), main), data)


def _causes(chapter: Chapter) -> Content:
    return answer.obstacles(chapter), answer.unsolved(chapter.headline)


def _people(chapter: Chapter) -> Content:
    return bodies.who_fails(chapter), measured.actions(chapter), reach.envelopes(chapter), bodies.adjustments(chapter)


def _strain(chapter: Chapter) -> Content:
    return (
        [scores.score_section(chapter, name) for name in chapter.scores],
        scores.zone_section(chapter),
        measured.margins_and_loads(chapter),
        measured.lifting(chapter),
        measured.fragile(chapter),
    )
