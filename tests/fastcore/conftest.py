from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture(scope="session")
def cross():
    folder = Path(__file__).parent / "reference"
    train = np.loadtxt(folder / "cross-train.csv", delimiter=",", skiprows=1)
    expected = np.genfromtxt(folder / "cross-expected.csv", delimiter=",", names=True)
    grid = np.c_[expected["x1"], expected["x2"]]
    return SimpleNamespace(x=train[:, :2], y=train[:, 2:], grid=grid, expected=expected)
