import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
RANGES = {canonicalize_name(each.name): each.specifier for each in map(Requirement, PROJECT["dependencies"])}


def test_the_wheel_declares_ranges_and_the_lock_lies_within_them():
    lines = [line for file in ROOT.glob("requirements*.txt") for line in file.read_text().splitlines()]
    locked = dict(line.split("==") for line in lines if "==" in line)
    assert all(part.operator != "==" for allowed in RANGES.values() for part in allowed)
    assert [name for name, allowed in RANGES.items() if name not in locked or locked[name] not in allowed] == []


def test_whatever_the_package_imports_is_declared():
    nodes = [node for file in (ROOT / "decap").rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    # A Space supplies `spaces`, and pydantic its own core.
    outside = {name.partition(".")[0] for name in modules} - {
        *sys.stdlib_module_names,
        "decap",
        "spaces",
        "pydantic_core",
    }
    providers = packages_distributions()
    assert [name for name in outside if not RANGES.keys() & map(canonicalize_name, providers[name])] == []
