"""Labels, and outputs with two modes, in the neighbour learners."""

import pickle

import numpy as np
import pytest

from pacenote.fastcore import LocalLinear, WeightedAverage
from support import neighbor_twins as twins

both = pytest.mark.parametrize("kind", [WeightedAverage, LocalLinear])


def assessed(model, x, previous):
    out = np.array(previous, float)
    model.assess(np.array(x, float), out)
    return out


def two_ways(kind, ways=(-1.0, 1.0), weights=(1, 1), **modes):
    """Both ways were shown all along one line."""
    model, x = kind(1, 1, 100, 20, **modes), np.linspace(-1, 1, 21)[:, None]
    for way, weight in zip(ways, weights, strict=True):
        model.learn(x, np.full_like(x, way), weight)
    return model


@pytest.mark.parametrize(
    ("discrete", "selectors"), [([1], []), ([], [2]), ([1, 2], []), ([1], [2])]
)
def test_votes_and_selectors_match_the_twin(discrete, selectors):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(300, 3)), rng.uniform(0.1, 2, 300)
    y = np.c_[rng.normal(size=300), rng.choice([0.1, 0.7, 5.0], (300, 2))]
    labels = {"discrete": discrete, "selectors": selectors}
    average, linear = WeightedAverage(3, 3, 300, 25, **labels), LocalLinear(3, 3, 300, 25, **labels)
    average.learn(x, y, weights)
    linear.learn(x, y, weights)
    for query in rng.normal(size=(40, 3)):
        rows, w, agreement = twins.agreeing(x, y, weights, query, 25, **labels)
        assert average.predict(query) == pytest.approx(np.average(y[rows], 0, w), abs=1e-4)
        assert average.agreement == pytest.approx(agreement, abs=1e-4)
        assert linear.predict(query) == pytest.approx(
            twins.plane(x[rows], y[rows], w, query, 0.1), abs=1e-4
        )
        for model in (average, linear):
            decided = discrete + selectors
            assert np.array_equal(model.predict(query)[decided], y[rows[0], decided])


@pytest.mark.parametrize("opposed", [[], [0]])
def test_the_choice_of_a_mode_matches_the_twin(opposed):
    rng, chosen = np.random.default_rng(1), 0
    for _ in range(200):
        x, weights = rng.normal(0, 0.5, (30, 2)), rng.uniform(0.2, 2, 30)
        y = rng.normal(rng.choice(rng.uniform(-2, 2, 2), 30), rng.choice([0.05, 0.4]))
        model = WeightedAverage(2, 1, 30, 20, gaps=0.7, opposed=opposed)
        model.learn(x, y[:, None], weights)
        query, previous = rng.normal(0, 0.5, 2), rng.normal()
        rows, w = twins.neighbor_weights(x, weights, query, 20, None)
        kept = twins.one_mode(x[rows], y[rows], weights[rows], query, 0.7, opposed, previous)
        expected = np.average(y[rows[kept]], weights=w[kept])
        assert assessed(model, query, [previous]) == pytest.approx(expected, abs=1e-4)
        chosen += not kept.all()
    assert 20 < chosen < 180


@both
def test_it_keeps_to_its_way_until_the_other_is_far_better_backed(kind):
    model = two_ways(kind, gaps=1)
    assert [assessed(model, [0], [way]) for way in (-0.1, 0.1)] == pytest.approx([-1, 1])
    assert model.agreement == pytest.approx(0.5, abs=0.05)
    assert model.predict([0]) == pytest.approx(0, abs=0.1)
    for weight, way in ((3, -1), (5, 1)):
        assert assessed(two_ways(kind, weights=(1, weight), gaps=1), [0], [-1]) == pytest.approx(
            way
        )


@both
@pytest.mark.parametrize("modes", [{}, {"gaps": 2.5}, {"gaps": 1, "opposed": [0]}])
def test_ways_that_are_no_modes_are_blended(kind, modes):
    assert assessed(two_ways(kind, (0.0, 2.0), **modes), [0], [2]) == pytest.approx(1, abs=0.1)


def test_a_steep_plane_strays_little_beyond_its_samples():
    model = LocalLinear(1, 1, 2, ridge=0, gaps=9)
    model.learn([[0], [0.1]], [[0], [1]])
    assert (model.predict([1]), assessed(model, [1], [0])) == pytest.approx((10, 1.5))


@both
def test_copies_and_files_keep_the_modes(kind, tmp_path):
    model = kind(1, 4, 9, discrete=[1], selectors=[2], gaps=[1, 9, 9, 1], opposed=[3])
    y = [[-1, 0, 7, 0], [1, 0, 7, 2], [1, 0, 7, 0], [1, 3, 7, 0], [1, 0, 8, 0]]
    model.learn([[0], [0], [0], [0], [0.1]], y)
    model.save(tmp_path / "model")
    for twin in (
        model,
        model.copy(),
        kind.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert assessed(twin, [0], [1, 0, 0, 2]) == pytest.approx([1, 0, 7, 1])


@both
@pytest.mark.parametrize(
    "mistake",
    [
        {"discrete": [2]},
        {"discrete": [0.5]},
        {"selectors": [-1]},
        {"opposed": [2]},
        {"gaps": [1, 1, 1]},
        {"gaps": 0},
        {"gaps": [1, np.nan]},
    ],
    ids=str,
)
def test_a_bad_argument_is_named(kind, mistake):
    with pytest.raises((ValueError, TypeError), match=next(iter(mistake))):
        kind(1, 2, 10, **mistake)
