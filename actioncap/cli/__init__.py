"""The `actioncap` command. Each subcommand imports what it needs when it runs, so that help comes at once."""

import logging
import sys

from actioncap.cli.assess import assess
from actioncap.cli.calibrate import calibrate, calibrations
from actioncap.cli.commands import app
from actioncap.cli.devices import devices
from actioncap.cli.fingers import fingers
from actioncap.cli.learn import learn
from actioncap.cli.markers import markers
from actioncap.cli.posture import posture
from actioncap.cli.record import record
from actioncap.cli.simulate import simulate
from actioncap.cli.studio import studio
from actioncap.cli.study import study
from actioncap.cli.suggest import suggest
from actioncap.cli.teach import teach
from actioncap.errors import ActioncapError

app.command()(studio)
app.command()(study)
app.command()(suggest)
app.command()(record)
app.command()(devices)
app.command()(simulate)
app.command()(posture)
app.command()(assess)
app.command()(calibrate)
app.add_typer(calibrations, name="calibrations")
app.add_typer(markers, name="markers")
app.command()(learn)
app.command()(teach)
app.command()(fingers)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


def main() -> None:
    handler, log = logging.StreamHandler(), logging.getLogger("actioncap")
    handler.setFormatter(_Formatter())
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    try:
        app(prog_name="actioncap")
    except ActioncapError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"{error.filename or 'actioncap'}: {error.strerror or error}", file=sys.stderr)
        sys.exit(2)
