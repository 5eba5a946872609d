"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Database = Annotated[
    str | None,
    Option(
        "--db", metavar="PATH|URL", help="The database; else ACTIONCAP_DB, else ./actioncap.db.", show_default=False
    ),
]
SessionName = Annotated[str, Argument(metavar="NAME", help="The session.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Person = Annotated[str | None, Option(help="Who was recorded.")]
Video = Annotated[str | None, Option(help="A link or path to a video of it.")]
Notes = Annotated[str | None, Option(help="Anything worth keeping with it.")]
SensorFile = Annotated[Path | None, Option(help="Collision sensors other than the standard ones.")]
States = Annotated[str, Option(help="What controls tell of their states: final, intermediate or frames.")]
Models = Annotated[Path | None, Option(help="A file from `learn`, whose classifier names the grasps.")]
Physical = Annotated[
    bool, Option("--physical", help="Drive dynamic hands, which stop at surfaces and hold by friction.")
]
Devices = Annotated[
    list[str],
    Option("--device", metavar="KIND[:ADDRESS]", help="Such as webxr or dtrack:5000. Repeat it for several."),
]
SetupFile = Annotated[Path | None, Option(help="A file that names the devices, and says what they track.")]
