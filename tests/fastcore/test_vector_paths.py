import os
import subprocess
import sys

import numpy as np
import pytest

from pacenote.fastcore import VECTOR_PATHS

WORKOUT = """
import sys
import numpy as np
from pacenote import fastcore as core

rng = np.random.default_rng(0)
x, queries = rng.uniform(-1, 1, (2, 1500, 9))
y, queries = np.sin(x[:, :3]), queries[:50]
index = core.NeighborIndex(9, 1500)
index.add(x)
results = {f"k{k}": index.query(queries, k) for k in (1, 3, 16, 41, 150)}
wide = core.NeighborIndex(25, 1500)
wide.add(rng.uniform(-1, 1, (1500, 25)))
results["packet"] = wide.query(rng.uniform(-1, 1, (70, 25)), 3)
for kind in (core.WeightedAverage, core.LocalLinear, core.SOGP, core.LWPR):
    model = kind(9, 3, 100 if kind is core.SOGP else 1500)
    model.learn(x, y)
    results[kind.__name__] = model.predict(queries)
    if kind is core.SOGP:
        results["variance"] = model.variance(queries)
np.savez(sys.argv[1], **results)
print(core.VECTOR_PATH)
"""


def work_out(path, file):
    command = [sys.executable, "-c", WORKOUT, file]
    environment = {**os.environ, "PACENOTE_VECTOR": path}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_every_path_can_be_forced_and_all_agree(tmp_path):
    for path in VECTOR_PATHS:
        result = work_out(path, tmp_path / path)
        assert result.stdout.strip() == path, result.stderr
    plainest = dict(np.load(tmp_path / f"{VECTOR_PATHS[-1]}.npz"))
    if len(VECTOR_PATHS) == 1:
        pytest.skip("this CPU has only one vector path")
    for path in VECTOR_PATHS[:-1]:
        for name, values in dict(np.load(tmp_path / f"{path}.npz")).items():
            np.testing.assert_allclose(values, plainest[name], atol=1e-6, err_msg=f"{path} {name}")


def test_an_unknown_path_is_refused(tmp_path):
    assert "PACENOTE_VECTOR is 'mmx', but this CPU runs" in work_out("mmx", tmp_path / "x").stderr
