"""Finds the installed drivers, and makes one from the way that users write it: KIND[:ADDRESS][,OPTION=VALUE]..."""

import re
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from inspect import Parameter, signature
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from actioncap.errors import InputError, unknown
from actioncap.sources.devices.device import Device

GROUP = "actioncap.devices"


def kinds() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def kind_of(written: str) -> str:
    return written.partition(",")[0].partition(":")[0].strip().lower()


def driver(kind: str) -> Callable[..., Device]:
    if kind not in kinds():
        raise InputError(unknown("device", kind, kinds()))
    try:
        return entry_points(group=GROUP)[kind].load()
    except ImportError as error:
        raise InputError(f"the driver of '{kind}' can't be loaded: {error}") from error


def options_of(make: Callable[..., object]) -> dict[str, Parameter]:
    parameters = signature(make, eval_str=True).parameters
    return {name: parameter for name, parameter in parameters.items() if parameter.kind is Parameter.KEYWORD_ONLY}


def make_device(written: str) -> Device:
    return construct(driver(kind_of(written)), written)


def construct(make: Callable[..., Any], written: str) -> Any:
    """Call `make` with the address and the options that are written."""
    head, *settings = (part.strip() for part in written.split(","))
    try:
        return make(head.partition(":")[2].strip(), **options_from(make, settings))
    except InputError as error:
        raise InputError(f"{written}: {error}") from error


def options_from(make: Callable[..., object], settings: Iterable[str]) -> dict[str, Any]:
    """The keyword arguments for `make`, from texts such as baud=9600."""
    offered, options = options_of(make), {}
    for name, _, text in (map(str.strip, setting.partition("=")) for setting in settings):
        if not text and re.fullmatch(r"[-+.\d ]+", name):
            raise InputError(f"'{name}' is no option; commas part the options, so numbers take spaces and a point")
        if name not in offered:
            raise InputError(unknown("option", name, offered))
        options[name] = _converted(name, text, offered[name].annotation)
    return options


def _converted(name: str, text: str, annotation: Any) -> object:
    if get_origin(annotation) in (Union, UnionType):
        (annotation,) = set(get_args(annotation)) - {NoneType}
    if annotation in (int, float):
        try:
            return annotation(text)
        except ValueError:
            raise InputError(f"{name} must be a {'whole ' * (annotation is int)}number, not '{text}'") from None
    if annotation is not bool and get_origin(annotation) is not Literal:
        return text
    choices = {str(choice).lower(): choice for choice in get_args(annotation) or (True, False)}
    if text.lower() not in choices:
        raise InputError(unknown(name, text, choices))
    return choices[text.lower()]
