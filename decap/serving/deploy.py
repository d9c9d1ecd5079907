"""Create or update a Hugging Face Space from a checkout and its spaces.yaml."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from decap.core.errors import DecapError, first_problem
from decap.models.profiles import PROFILES

# Of these, only what git tracks is sent, so that nothing else in a checkout (data, runs, a .env) is published.
FILES = ("README.md", "app.py", "requirements.txt", "spaces.yaml")
OPTIONAL_FILES = ("LICENSE", "NOTICE")
FOLDERS = ("decap", "assets", "docs")


class Space(BaseModel):
    """spaces.yaml."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    sdk: Literal["gradio"]
    sdk_version: str
    python_version: str
    app_file: Literal["app.py"]
    hardware: str
    sleep_time: int | None = Field(None, ge=-1)
    profile: str
    variables: dict[str, str] = {}

    @property
    def environment(self) -> dict[str, str]:
        return {**self.variables, "DECAP_PROFILE": self.profile}


@dataclass(frozen=True)
class Plan:
    """`left_out` are the files in the same places that git does not track."""

    repo_id: str
    space: Space
    files: dict[str, Path]
    left_out: tuple[str, ...] = ()


def make_plan(repo_id: str, folder: Path) -> Plan:
    """Everything that would be sent, checked. Uses no network."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo_id, re.ASCII):
        raise DecapError(f'"{repo_id}" is not a Space\'s name: write it as OWNER/NAME.')
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise DecapError(f"There is no {missing[0]} in {folder.resolve()}: deploy from a clone, or give --folder.")
    space = read_space(folder)
    check_agreement(space, folder)
    paths = [folder / name for name in (*FILES, *OPTIONAL_FILES)]
    paths += [path for name in FOLDERS for path in sorted((folder / name).rglob("*"))]
    files = {path.relative_to(folder).as_posix(): path for path in paths if path.is_file() and not path.is_symlink()}
    files = {name: path for name, path in files.items() if not re.search(r"/\.|__pycache__", name)}
    tracked = _tracked(folder)
    if untracked := [name for name in FILES if name not in tracked]:
        raise DecapError(f"git does not track {untracked[0]} in {folder.resolve()}, and only tracked files are sent.")
    sent = {name: path for name, path in files.items() if name in tracked}
    return Plan(repo_id, space, sent, left_out=tuple(name for name in files if name not in tracked))


def _tracked(folder: Path) -> set[str]:
    try:
        listed = subprocess.run(["git", "ls-files", "-z"], cwd=folder, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise DecapError(
            f"Only files that git tracks are sent, and git cannot list those of {folder.resolve()}. Deploy from a "
            "clone, or run `git init` there and `git add` what may be published."
        ) from None
    return set(map(os.fsdecode, listed.split(b"\0")))


def read_space(folder: Path) -> Space:
    from huggingface_hub import SpaceHardware

    try:
        space = Space.model_validate(_yaml(_text(folder / "spaces.yaml"), "spaces.yaml"))
    except ValidationError as error:
        raise DecapError(f"spaces.yaml: {first_problem(error)}.") from None
    if space.hardware not in (known := [hardware.value for hardware in SpaceHardware]):
        raise DecapError(f'spaces.yaml: unknown hardware "{space.hardware}": choose from {", ".join(known)}.')
    if space.profile not in PROFILES:
        raise DecapError(f'spaces.yaml: unknown profile "{space.profile}": choose from {", ".join(PROFILES)}.')
    if space.profile == "gpu" and space.hardware.startswith("cpu"):
        raise DecapError(f"spaces.yaml: the gpu profile is too large for {space.hardware}: set the profile to cpu.")
    if secret := next((name for name in space.variables if re.search(r"(?i)(token|secret|password|key)$", name)), None):
        raise DecapError(f"spaces.yaml: variables are public, so put {secret} in the Space's secrets instead.")
    return space


def check_agreement(space: Space, folder: Path) -> None:
    """The Hub builds from the README's front matter and requirements.txt, so a difference would break the build."""
    block = re.match(r"---\n(.*?)\n---\n", _text(folder / "README.md"), re.DOTALL)
    if not block:
        raise DecapError("README.md does not begin with front matter, which is the Space's configuration.")
    front = _yaml(block[1], "README.md's front matter")
    for key in ("sdk", "sdk_version", "python_version", "app_file"):
        if str(front.get(key)) != getattr(space, key):
            raise DecapError(f"{key} is {front.get(key)} in README.md and {getattr(space, key)} in spaces.yaml.")
    if len(str(front.get("short_description", ""))) > 60:
        raise DecapError("short_description in README.md is longer than the Hub's limit of 60 characters.")
    if f"gradio=={space.sdk_version}" not in _text(folder / "requirements.txt").split():
        raise DecapError(f"requirements.txt has to pin gradio=={space.sdk_version}, the sdk_version in spaces.yaml.")


def send(plan: Plan, private: bool = False) -> str:
    """Create the Space if need be, bring its settings and files up to date, and return its address."""
    from huggingface_hub import HfApi, get_token

    if not get_token():
        raise DecapError("Deploying needs a Hugging Face token with write access: run `hf auth login` or set HF_TOKEN.")
    try:
        return _send(HfApi(), plan, private)
    except Exception as error:
        # The Hub's client lets its HTTP library's errors through, and which library that is varies by version.
        if not type(error).__module__.startswith(("huggingface_hub", "httpx")):
            raise
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 402:
            raise DecapError(
                "The Hub wants payment for this Space (402). A Gradio Space needs a paid plan, apart from two ZeroGPU "
                "Spaces for a verified account over 30 days old; paid hardware needs a payment method too."
            ) from None
        cause = getattr(error, "server_message", None) or str(error).strip().partition("\n")[0]
        what = f"refused with {status}" if status else "cannot be reached"
        cure = "Check that the token may write there" if status in (401, 403) else "The same command is safe to repeat"
        raise DecapError(f"The Hub {what} ({' '.join(cause.split())}). {cure}.") from None


def _send(hub: Any, plan: Plan, private: bool) -> str:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    name, space = plan.repo_id, plan.space
    url = hub.create_repo(
        name,
        repo_type="space",
        exist_ok=True,
        private=private or None,
        space_sdk=space.sdk,
        space_hardware=space.hardware,
        space_sleep_time=space.sleep_time,
    )
    # Each change of a setting restarts the Space, so only real changes are sent.
    runtime = hub.get_space_runtime(name)
    if (runtime.requested_hardware or runtime.hardware) != space.hardware:
        hub.request_space_hardware(name, space.hardware, sleep_time=space.sleep_time)
    elif space.sleep_time not in (None, runtime.sleep_time):
        hub.set_space_sleep_time(name, space.sleep_time)
    current = {key: variable.value for key, variable in hub.get_space_variables(name).items()}
    for key, value in space.environment.items():
        if current.get(key) != value:
            hub.add_space_variable(name, key, value)
    for key in current.keys() - space.environment.keys():
        if key.startswith("DECAP_"):
            hub.delete_space_variable(name, key)

    there = hub.list_repo_files(name, repo_type="space")
    stale = [file for file in there if file.partition("/")[0] in FOLDERS and file not in plan.files]
    changes = [*map(CommitOperationDelete, stale), *(CommitOperationAdd(*file) for file in plan.files.items())]
    hub.create_commit(name, changes, repo_type="space", commit_message="Deploy decap")
    return str(url)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _yaml(text: str, name: str) -> dict[str, Any]:
    try:
        values = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise DecapError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise DecapError(f"{name} has to hold lines of the form `key: value`.")
    return values
