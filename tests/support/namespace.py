"""Linux namespaces that belong to one thread, and so vanish with the test whatever happens."""

import ctypes
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

MOUNTS, NETWORK = 0x20000, 0x40000000  # CLONE_NEWNS and CLONE_NEWNET


def run_or_skip(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"{command[0]} cannot be used here: {done.stderr.strip()}")


def _enter(kind):
    if sys.platform != "linux":
        pytest.skip("namespaces need Linux")
    if ctypes.CDLL(None, use_errno=True).unshare(kind):
        pytest.skip(f"namespaces cannot be made here: {os.strerror(ctypes.get_errno())}")
    if kind == MOUNTS:
        run_or_skip("mount", "--make-rprivate", "/")


@contextmanager
def namespace(kind):
    """Gives `inside(call, ...)`. The threads, sockets and processes that it makes stay inside."""
    with ThreadPoolExecutor(1) as thread:

        def inside(call, *arguments, **options):
            return thread.submit(call, *arguments, **options).result()

        inside(_enter, kind)
        yield inside
