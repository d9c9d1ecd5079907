"""The `decap` command."""

import logging
import sys
from typing import Any

import typer

from decap.cli import (
    ask,
    audit,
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
_COMMANDS: dict[str, list[Any]] = {
    "Try it": [serve.serve, ask.ask, detect.detect, hunt.hunt],
    "Measure a model": [audit.audit, evaluate.evaluate, report.report, external.export, external.score],
    "Put it to work": [guard.guard, deploy.deploy, doctor.doctor],
    "For maintainers": [calibrate.calibrate, train.train, train.reproduce, report.judge],
}
for _panel, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command({"evaluate": "eval"}.get(_command.__name__), rich_help_panel=_panel)(_command)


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
