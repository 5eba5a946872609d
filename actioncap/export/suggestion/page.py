"""The map as one page that needs nothing else."""

import html
from importlib.metadata import version
from string import Template

from actioncap.ergonomics.placing.search import Answer, Search
from actioncap.ergonomics.placing.wording import described, sentences
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.shares import percent
from actioncap.export.study.markup import Content, table, tag, to_text
from actioncap.export.suggestion.chart import chart
from actioncap.resources import BUILT_ASSETS, DATA


def to_map(search: Search, answer: Answer, title: str, settings: Settings) -> bytes:
    lead, *rest = sentences(search, answer)
    heading = f"Where '{search.ledger.mover.name}' should go"
    header = tag("header", tag("p.kicker", title), tag("h1", heading), tag("p.quiet", f"So that {search.ledger.goal}."))
    main = tag(
        "main",
        tag("div.answer", tag("div", tag("p.lead", lead), [tag("p", text) for text in rest])),
        tag("section", tag("h2", "The share over positions"), chart(search, answer)),
        tag("section", tag("h2", "Positions tried on everyone"), _heard(search)),
        tag("section", tag("h2", "Methods"), _methods(search, answer, settings)),
    )
    page = Template((DATA / "page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(heading),
        body=to_text(header, main),
        style=(BUILT_ASSETS / "report.css").read_text(encoding="utf-8"),
        data="null",
        script="",
    )
    return page.encode(errors="replace")


def _heard(search: Search) -> Content:
    shares = {move: place.share(search.population.people) for move, place in search.ledger.places.items()}
    rows = [[described(move), f"{it.done:,} of {it.total:,}", percent(it.value)] for move, it in shares.items() if it]
    return table(["Moved by", "#People", "#Share"], rows)


def _methods(search: Search, answer: Answer, settings: Settings) -> Content:
    places = search.ledger.places.values()
    changed = ", ".join(f"{it.name} = {it.value}" for it in settings.listed() if it.value != it.default)
    entries = {
        "People": search.population.description,
        "Fresh people": " ".join(check.people.description for check in answer.checks) or "None.",
        "Search": f"{sum(len(place.shortfalls) for place in places):,} trials at {len(places):,} positions, in steps "
        f"of {1000 * search.lattice.step:g} mm. map.csv lists each, with how many were tried there.",
        "Settings": f"{changed}; the others as usual." if changed else "As usual.",
        "Version": f"actioncap {version('actioncap')}",
    }
    return tag("dl", [(tag("dt", name), tag("dd", text)) for name, text in entries.items()])
