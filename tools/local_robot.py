"""A robot in a process of its own on this computer, for the demo, the console and tests."""

import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from .subcommand import PACENOTE

QUIT_TIMEOUT = 30.0  # s


class LocalRobot:
    """It listens on a free loopback port, and ends with this process at the latest."""

    def __init__(
        self,
        skill: Path,
        driver: str = "sim:racetrack",
        lockstep: bool = False,
        key: Path | None = None,
        options: tuple[str, ...] = (),
    ) -> None:
        with ExitStack() as parts:
            folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
            self.key = key or folder / "pair.key"
            self._errors = folder / "errors"
            command = [*PACENOTE, "robot", "--until-eof"]
            command += [f"--driver={driver}", "--listen=127.0.0.1:0", f"--key={self.key}"]
            command += [*["--lockstep"] * lockstep, *options, "--", str(skill)]
            with self._errors.open("w") as errors:
                pipe = subprocess.PIPE
                self.process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=errors, text=True
                )
            parts.callback(self._end)
            assert self.process.stdout
            if not (ready := self.process.stdout.readline()):
                self.process.wait()
                raise ValueError(self.errors().removeprefix("pacenote robot: "))
            self.address = ready.split()[-1]
            self._parts = parts.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._parts.close()

    def errors(self) -> str:
        """What the robot has written to standard error."""
        return self._errors.read_text().strip()

    def _end(self) -> None:
        try:
            self.process.communicate(timeout=QUIT_TIMEOUT)  # closes its input, so it quits
        finally:
            self.process.kill()
