"""One scenario in two sizes: a quick one for `make test`, and a long one for `make soak`."""

import pytest


def sizes(name, quick, soak):
    return pytest.mark.parametrize(name, [quick, pytest.param(soak, marks=pytest.mark.soak)])
