"""A search's answer in sentences."""

from actioncap.ergonomics.placing.lattice import AXES, STAY, Move, length
from actioncap.ergonomics.placing.search import Answer, Search
from actioncap.ergonomics.shares import Share, percent


def described(move: Move) -> str:
    along = [f"{1000 * value:+g} mm along {axis}" for axis, value in zip(AXES, move, strict=True) if value]
    return " and ".join(along) + (f" ({1000 * length(move):.0f} mm in all)" if along[1:] else "") or "nothing"


def counted(share: Share, whom: str = "people") -> str:
    return f"{share.done:,} of {share.total:,} {whom} ({percent(share.value)})"


def sentences(search: Search, answer: Answer) -> list[str]:
    """The answer first, and then what it rests on."""
    name, goal, move = search.ledger.mover.name, search.ledger.goal, answer.move
    if answer.found and move:
        told = [f"Move '{name}' by {described(move)}." if move != STAY else f"'{name}' can stay where it is."]
    else:
        told = [f"No position of '{name}' that was tried within the bounds lets {goal}."]
    if move is None or answer.share is None:
        told.append("At each of them it would be inside something.")
    elif not answer.found:
        told.append("The best is where it is now." if move == STAY else f"The best is a move by {described(move)}.")
    if answer.share and move != STAY:
        told.append(f"There {counted(answer.share)} {goal.deed}; where it is now, {percent(answer.before.value)} do.")
    else:
        told.append(f"Where it is now, {counted(answer.before)} {goal.deed}.")
    for check in answer.checks:
        low, high = map(percent, check.share.interval)
        found = f"{counted(check.share, 'fresh people')} do, with a 95% interval of {low} to {high}"
        passed = answer.found and check is answer.checks[-1]
        told.append(f"Checked: {found}." if passed else f"A move by {described(check.move)} failed its check: {found}.")
    if answer.found and not answer.checks:
        told.append("These people are no sample, so there are no fresh ones to check it on.")
    if unsolved := sum(place.unsolved for place in search.ledger.places.values()):
        told.append(f"The solve itself failed in {unsolved:,} of the trials, which count as failures.")
    return told
