"""Running `pacenote` as a user does."""

import json
import subprocess
import sys


def pacenote(*arguments, **options):
    command = [sys.executable, "-P", "-m", "pacenote.tools", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


def pacenote_json(*arguments):
    done = pacenote(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def mistake(*arguments, **options):
    """The one line that a user's mistake draws."""
    done = pacenote(*arguments, **options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr
