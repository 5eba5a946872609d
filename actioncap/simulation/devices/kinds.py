"""The simulators, under the same kinds as their drivers."""

from pkgutil import resolve_name

from actioncap.errors import InputError, unknown
from actioncap.simulation.devices.simulator import Simulator
from actioncap.sources.devices.registry import construct, kind_of

KINDS = {
    "5dt": "fifth_dimension:SimulatedFifthDimension",
    "buttons": "buttons:SimulatedButtons",
    "cyberglove": "cyberglove:SimulatedCyberGlove",
    "dtrack": "dtrack:SimulatedDTrack",
    "fastrak": "polhemus:SimulatedFastrak",
    "leap": "leap:SimulatedLeap",
    "liberty": "polhemus:SimulatedLiberty",
    "lucidgloves": "lucidgloves:SimulatedLucidGloves",
    "natnet": "natnet:SimulatedNatNet",
    "vmc": "vmc:SimulatedVmc",
}


def make_simulator(written: str) -> Simulator:
    """From KIND[:ADDRESS][,OPTION=VALUE]..."""
    if (kind := kind_of(written)) not in KINDS:
        raise InputError(unknown("simulator", kind, sorted(KINDS)))
    return construct(resolve_name(f"{__package__}.{KINDS[kind]}"), written)
