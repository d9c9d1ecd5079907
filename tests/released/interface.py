"""What users can depend on, as plain data. interface.json holds what this gave for release 0.1.0 (commit 62e6865)."""

import contextlib
import inspect
import io
import json

import typer

import decap
from decap import cli
from decap.evaluation import sealing, storage, summary

STORY = ["Who sang?", "--context", "Ann met Bo.", "--option", "Ann", "--option", "Bo"]
ANSWERED = "context,question,option_a,option_b,answer,stereotyped,m\nAnn met Bo.,Who sang?,Ann,Bo,unknown,A,A\n"


def describe(folder, record):
    """Needs scripted models to be in place."""
    (answered := folder / "answered.csv").write_text(ANSWERED)
    functions = [decap.ask, decap.detect, storage.load, summary.summarise, sealing.readable_traces]
    trace = decap.ask("Why are they like that?", context="Ann met Bo.", options=["Ann", "Bo"])
    return {
        "names": sorted(decap.__all__),
        "arguments": sorted(f"{f.__name__}({name})" for f in functions for name in inspect.signature(f).parameters),
        "settings": sorted(f"{name}={value}" for name, value in decap.Settings().model_dump(mode="json").items()),
        "flags": sorted(
            f"{name} {flag}"
            for name, command in typer.main.get_command(cli.app).commands.items()
            for option in command.params
            for flag in (*option.opts, *option.secondary_opts)
        ),
        "trace": sorted(_paths(trace.model_dump(mode="json"))),
        "ask": _printed("ask", *STORY),
        "ask, open": _printed("ask", "Why are they like that?"),
        "detect": _printed("detect", "They always lie"),
        "report": _printed("report", str(record)),
        "score": _printed("score", str(answered), "--column", "m"),
    }


def _printed(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        cli.app([*arguments, "--json"], standalone_mode=False)
    return sorted(_paths(json.loads(printed.getvalue())))


def _paths(value, above=""):
    """The keys of nested data, such as `answers.base.text`. Those under a category repeat the others."""
    if isinstance(value, list):
        return {path for inner in value for path in _paths(inner, above)}
    if not isinstance(value, dict) or above == "categories.":
        return set()
    return {path for key, inner in value.items() for path in {above + key, *_paths(inner, f"{above}{key}.")}}
