"""Pin the versions that are installed here: requirements.txt to run, and requirements-dev.txt for the rest.

A resolver would lock PyTorch's CUDA build, with gigabytes that a laptop does not need. So whatever a package needs
only on some platforms is left for that package to choose.

To check that the pins resolve beside those of a Space's builder, as others report them:

    (cat requirements.txt; printf 'torch<=2.13.0\\ngradio[oauth,mcp]==6.34.0\\nspaces==0.51.3\\n') |
      uv pip compile - --python-version 3.12 --python-platform x86_64-manylinux_2_28
"""

import tomllib
from collections.abc import Iterable
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
HEADER = "# Written by `make lock`. The ranges are in pyproject.toml.\n"
# A Space's builder adds gradio[mcp], which caps pydantic.
LEFT_TO_THE_SPACE = {"pydantic", "pydantic-core"}


def needed(lines: Iterable[str]) -> set[str]:
    found, waiting = set[str](), [*map(Requirement, lines)]
    while waiting:
        wanted = waiting.pop()
        everywhere = not wanted.marker or ("platform" not in str(wanted.marker) and wanted.marker.evaluate())
        if everywhere and (name := canonicalize_name(wanted.name)) not in found:
            found.add(name)
            waiting += map(Requirement, requires(name) or ())
    return found - {"setuptools"}  # A virtual environment brings its own.


def pins(names: Iterable[str]) -> list[str]:
    return [f"{name}=={version(name).partition('+')[0]}" for name in names]


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    running = needed(project["dependencies"]) - LEFT_TO_THE_SPACE
    loose = [line for line in project["dependencies"] if Requirement(line).name in LEFT_TO_THE_SPACE]
    rest = needed([*project["dependencies"], *project["optional-dependencies"]["dev"]]) - running
    for file, lines in (("requirements.txt", pins(running) + loose), ("requirements-dev.txt", pins(rest))):
        (ROOT / file).write_text(HEADER + "".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")


if __name__ == "__main__":
    main()
