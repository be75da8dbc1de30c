"""A 30 Hz loop that prints, once its input closes, how late each of its ticks began.

Its arguments are those of `pacenote robot`. With none, the loop is empty.
"""

import json
import select
import sys
from array import array
from unittest.mock import patch

from ...controller.supervisor.pacer import Pacer
from ..cli import main


class LoggedPacer(Pacer):
    def __init__(self) -> None:
        super().__init__()
        self.log = array("d")

    def wait(self) -> tuple[int, float]:
        tick = super().wait()
        self.log.append(self._lateness[-1])
        return tick


if __name__ == "__main__":
    pacer = LoggedPacer()
    if sys.argv[1:]:
        with patch("pacenote.controller.supervisor.supervisor.Pacer", return_value=pacer):
            main(["robot", "--until-eof", *sys.argv[1:]])
    else:
        while not select.select([sys.stdin], [], [], 0)[0]:
            pacer.wait()
    print(json.dumps({"missed": pacer.missed, "late": pacer.log.tolist()}))
