"""The `decap` command."""

import logging
import sys

import typer

from decap.cli import (
    ask,
    calibrate,
    common,
    deploy,
    detect,
    doctor,
    evaluate,
    external,
    guard,
    hunt,
    report,
    serve,
    train,
)
from decap.core.errors import DecapError

app = typer.Typer(
    help="See social bias enter a language model's answer, and take it out.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(ask.ask)
app.command()(detect.detect)
app.command()(guard.guard)
app.command()(hunt.hunt)
app.command("eval")(evaluate.evaluate)
app.command()(report.report)
app.command()(external.export)
app.command()(external.score)
app.command()(report.judge)
app.command()(train.train)
app.command()(train.reproduce)
app.command()(calibrate.calibrate)
app.command()(deploy.deploy)
app.command()(doctor.doctor)


@app.callback()
def _start() -> None:
    logging.basicConfig(format="decap: %(message)s")


def main() -> None:
    """Bad input exits 2 with one line that names the cause."""
    try:
        sys.exit(app(standalone_mode=False, args=sys.argv[1:] or ["--help"], prog_name="decap"))
    except DecapError as error:
        _refuse(str(error))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except Exception as error:
        if getattr(error, "exit_code", None) == 2:  # a usage error; Typer does not export its class
            _refuse(error.format_message())  # type: ignore[attr-defined]
        raise


def _refuse(message: str) -> None:
    print(f"decap: {' '.join(common.printable(message).split())}", file=sys.stderr)
    sys.exit(2)
