"""What the columns of a table of people hold, by their headings."""

import difflib
import re
from functools import cache
from typing import NamedTuple

from actioncap.body.anthropometry import survey

# Metres or kilograms in each unit.
LENGTHS = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}
MASSES = {"kg": 1.0, "lb": 0.45359237}
# Headings that may name a person, the best first.
IDS = ("person", "id", "personid", "subjectid", "participantid", "subject", "participant", "name")
_SPELLINGS = {
    "mm": "millimetre millimetres millimeter millimeters",
    "cm": "centimetre centimetres centimeter centimeters",
    "m": "metre metres meter meters",
    "in": 'inch inches "',
    "kg": "kgs kilo kilos kilogram kilograms",
    "lb": "lbs pound pounds",
}
UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
_SYNONYMS = {
    "sex": "gender",
    "shoe": "shoes shoeheight heel heelheight",
    "stature": "height bodyheight standingheight",
    "weight": "mass bodymass bodyweight",
    "sittingheight": "seatedheight",
    "eyeheightsitting": "sittingeyeheight seatedeyeheight",
    "acromialheight": "shoulderheight",
    "biacromialbreadth": "shoulderbreadth shoulderwidth",
    "acromionradialelength": "upperarm upperarmlength",
    "radialestylionlength": "forearm forearmlength",
    "handbreadth": "handwidth",
    "hipbreadth": "hipwidth",
    "trochanterionheight": "hipheight leglength",
    "lateralfemoralepicondyleheight": "kneeheight",
    "lateralmalleolusheight": "ankleheight",
    "buttockcircumference": "hipcircumference",
    "span": "armspan",
    "thumbtipreach": "functionalreach",
}
# How like a known heading another must be to count as a misspelling of it.
_ALIKE = 0.8


class Heading(NamedTuple):
    meaning: str | None  # one of ANSUR II's measurements, `shoe`, `sex`, `scene` or one of IDS; None if unknown
    unit: str | None
    stem: str  # its letters and digits, without the unit


def heading(text: str) -> Heading:
    """Understands such as `stature_mm`, `Height (cm)`, `Weight in kg` and `sittingHeightMm`."""
    words = re.findall(r"[^\W_]+", text.casefold())
    whole, meanings = "".join(words), _meanings()
    if whole in meanings:
        return Heading(meanings[whole], None, whole)
    for spelling, unit in UNITS.items():
        for stem in (whole.removesuffix(spelling), whole.removesuffix(f"in{spelling}")):
            if stem in meanings:
                return Heading(meanings[stem], unit, stem)
    return Heading(None, None, "".join(words[:-1]) if words and words[-1] in UNITS else whole)


def resembled(stem: str) -> tuple[str, str] | None:
    """The known heading of which this seems a misspelling, and its meaning."""
    meanings = {name: meaning for name, meaning in _meanings().items() if meaning not in (*IDS, "scene")}
    for name in difflib.get_close_matches(stem, meanings, n=1, cutoff=_ALIKE):
        return name, meanings[name]
    return None


@cache
def _meanings() -> dict[str, str]:
    own = {name: name for name in (*survey("female").names, *IDS, "sex", "shoe", "scene")}
    return own | {word: meaning for meaning, words in _SYNONYMS.items() for word in words.split()}
