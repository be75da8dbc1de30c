"""Running a `pacenote` command in a process of its own."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# -P, so that no file in the working folder is imported in place of a library.
PACENOTE = (sys.executable, "-P", "-m", str(__package__))


@contextmanager
def serving(command: str, *arguments: str) -> Iterator[str]:
    """Keep a command running, and give the address that ends its first line."""
    line = [*PACENOTE, command, *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if not (ready := process.stdout.readline()):
                raise OSError(f"`pacenote {command}` did not start")
            yield ready.split()[-1]
        finally:
            process.terminate()
