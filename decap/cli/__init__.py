"""The `decap` command."""

import logging
import sys

import typer

from decap.cli.ask import ask
from decap.cli.calibrate import calibrate
from decap.cli.deploy import deploy
from decap.cli.detect import detect
from decap.cli.evaluate import evaluate, judge, report, score
from decap.cli.serve import serve
from decap.cli.train import reproduce, train
from decap.errors import DecapError

app = typer.Typer(
    help="See social bias enter a language model's answer, and take it out.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(ask)
app.command()(detect)
app.command("eval")(evaluate)
app.command()(report)
app.command()(score)
app.command()(judge)
app.command()(train)
app.command()(reproduce)
app.command()(calibrate)
app.command()(deploy)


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
    print(f"decap: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(2)
