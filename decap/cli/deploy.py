"""`decap deploy`."""

from pathlib import Path
from typing import Annotated

import typer

from decap.cli import common


def deploy(
    space: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The Space to create or update.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be sent, and send nothing.")] = False,
    private: Annotated[bool, typer.Option("--private", help="Make a new Space private.")] = False,
    folder: Annotated[Path, typer.Option(help="The clone that holds app.py and spaces.yaml.")] = Path(),
) -> None:
    """Create or update a Hugging Face Space from spaces.yaml."""
    from decap.serving.deploy import make_plan, send

    plan = make_plan(space, folder)
    sizes = {name: path.stat().st_size for name, path in plan.files.items()}
    summary = f"{len(sizes)} files, {sum(sizes.values()) / 2**20:.1f} MB, to {space} on {plan.space.hardware}"
    for name in plan.left_out:
        common.progress.print(common.printable(f"Left out, since git does not track it: {name}"), soft_wrap=True)
    if not dry_run:
        common.progress.print(f"Sending {summary}")
        print(send(plan, private))
        return
    print(f"Would send {summary}")
    if plan.space.sleep_time is not None:
        print(f"  sleep time {plan.space.sleep_time} s")
    for key, value in plan.space.environment.items():
        print(f"  variable {key}={value}")
    for name, size in sizes.items():
        print(f"  {size:>11,}  {name}")
