"""Installs the four top-level folders as `pacenote.*`, and builds the core where it can."""

import os
from pathlib import Path

import numpy
from setuptools import Extension, find_packages, setup

FOLDERS = ["controller", "drivers", "fastcore", "tools"]

core = Extension(
    "pacenote.fastcore._core",
    sources=["fastcore/_core.pyx"],
    depends=[
        path.as_posix() for kind in ("pxi", "h") for path in Path("fastcore").glob(f"*.{kind}")
    ],
    include_dirs=["fastcore", numpy.get_include()],
    define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
    extra_compile_args=["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-ffp-contract=fast"],
    # A teacher's laptop needs no core and may have no compiler; `make` insists on it.
    optional="PACENOTE_REQUIRE_CORE" not in os.environ,
)

setup(
    packages=[
        f"pacenote.{name}"
        for name in find_packages(include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)])
    ],
    package_dir={f"pacenote.{folder}": folder for folder in FOLDERS},
    package_data={"pacenote.fastcore": ["*.pyi"], "pacenote.tools.console": ["page/**/*"]},
    include_package_data=False,
    ext_modules=[core],
)
