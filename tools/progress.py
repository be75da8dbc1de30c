"""A progress bar for whoever is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from ..drivers.table import Progress


@contextmanager
def progress_bar(label: str, total: int, unit: str = "rows") -> Iterator[Progress]:
    if not (sys.stderr.isatty() and find_spec("tqdm")):
        yield lambda count: None
        return
    from tqdm import tqdm

    is_long = total >= 1000  # counted in thousands, where a short job would show "3.00"
    with tqdm(desc=label, total=total, unit=f" {unit}", unit_scale=is_long, leave=False) as bar:
        yield bar.update
