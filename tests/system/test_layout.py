"""Who may import whom, and what a laptop loads."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MAY_IMPORT = {
    "fastcore": {"numpy"},
    "drivers": {"numpy", "serial", "msgpack"},
    "controller": {"numpy", "msgpack", "fastcore", "drivers"},
}
STANDS_ALONE = "ros2_node.py"  # runs under ROS, and nothing imports it
LAPTOP_MODULES = ["teacher", "cli", "commands.inspect"]


def imported_by(path):
    package = ".".join(["pacenote", *path.parent.relative_to(ROOT).parts])
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_each_folder_imports_only_what_it_may(folder):
    paths = [path for path in (ROOT / folder).rglob("*.py") if path.name != STANDS_ALONE]
    names = {name for path in paths for name in imported_by(path)}
    homes = {name.removeprefix("pacenote.").partition(".")[0] for name in names}
    assert homes - sys.stdlib_module_names - {folder} <= MAY_IMPORT[folder]


def test_the_laptop_loads_no_core_no_driver_and_nothing_posix_only():
    imports = "; ".join(f"import pacenote.tools.{name}" for name in LAPTOP_MODULES)
    barred = ["pacenote.fastcore", "pacenote.drivers", "serial", "termios", "pty", "resource"]
    code = f"import sys; sys.modules.update(dict.fromkeys({barred})); {imports}"
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert done.stderr == ""
