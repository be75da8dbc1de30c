import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pacenote.fastcore import SOGP
from support.point_clouds import cloud
from support.sogp_twin import SOGPTwin, exact_gp


@pytest.mark.parametrize(("name", "squared_scale"), [("wide", 0.1), ("narrow", 0.02)])
@pytest.mark.parametrize(("capacity", "error"), [(22, 1e-7), (72, 1e-7), (500, 1e-4)])
def test_matches_the_original_library(cross, name, squared_scale, capacity, error):
    model = SOGP(2, 1, capacity, squared_scale**0.5, noise=0.1, tolerance=1e-6, prune_below=1e-9)
    model.learn(cross.x, cross.y)
    column = f"sogp_{name}_p{capacity}"
    assert_allclose(model.predict(cross.grid)[:, 0], cross.expected[column], atol=error)
    confidence = 100 * (1 - model.variance(cross.grid) / 1.1)
    assert_allclose(confidence, cross.expected[f"{column}_conf"], atol=min(100 * error, 1e-3))


@given(
    shape=st.sampled_from(["uniform", "trajectory", "repeats"]),
    inputs=st.sampled_from([2, 5, 30]),
    outputs=st.sampled_from([1, 4]),
    capacity=st.sampled_from([1, 7, 8, 30]),
    seed=st.integers(0, 2**32),
)
def test_matches_the_twin(shape, inputs, outputs, capacity, seed):
    rng = np.random.default_rng(seed)
    x, y = cloud(shape, rng, 100, inputs), rng.normal(size=(100, outputs))
    scale, weights = rng.uniform(0.3, 0.6, inputs) * inputs**0.5, rng.uniform(0.5, 2, 100)
    model = SOGP(inputs, outputs, capacity, scale, noise=0.2, tolerance=1e-3)
    twin = SOGPTwin(inputs, outputs, capacity, tolerance=1e-3)
    model.learn(x, y, weights)
    for sample in zip(x / scale, y, 0.2 / weights, strict=True):
        twin.learn(*sample)
    mean, variance = twin.predict(x / scale)
    assert len(model) == len(twin.basis)
    assert_allclose(np.sort(model.basis(), axis=0), np.sort(twin.basis * scale, axis=0))
    assert_allclose(model.predict(x), mean, atol=1e-6)
    assert_allclose(model.variance(x), variance + 0.2, atol=1e-6)


def test_below_capacity_it_is_an_exact_gp():
    rng = np.random.default_rng(0)
    x, y, queries = rng.normal(size=(150, 6)), rng.normal(size=(150, 2)), rng.normal(size=(40, 6))
    weights = rng.uniform(0.2, 5, 150)
    model = SOGP(6, 2, capacity=150, length_scale=0.8, noise=0.1)
    model.learn(x, y, weights)
    mean, variance = exact_gp(x / 0.8, y, 0.1 / weights, queries / 0.8)
    assert_allclose(model.predict(queries), mean, atol=1e-12)
    assert_allclose(model.variance(queries), variance + 0.1, atol=1e-12)
    out = np.empty(2)
    assert_allclose(model.assess(queries[0], out), variance[0] + 0.1)
    assert_allclose(out, mean[0])


def test_many_near_duplicates_give_their_mean():
    rng = np.random.default_rng(1)
    y = rng.normal(0.7, 0.3, (100_000, 1))
    model = SOGP(3, 1, capacity=50)
    model.learn(rng.normal(0, 1e-4, (100_000, 3)), y)
    assert len(model) == 1
    assert_allclose(model.predict(np.zeros(3)), y.mean(), atol=1e-4)
    assert_allclose(model.variance(np.zeros(3)), 0.1 + 0.1 / 100_000, atol=1e-7)


def smooth_stream(count):
    x = cloud("trajectory", np.random.default_rng(2), count, 3)
    return x, np.sin(2 * x[:, :1]) * x[:, 1:2]


def test_stays_healthy_on_a_long_smooth_stream():
    x, y = smooth_stream(30_000)
    model = SOGP(3, 1, capacity=200, noise=0.01)
    model.learn(x, y)
    assert model.stats["healthy"]
    assert model.stats["pruned"] > 0
    assert abs(model.predict(x[::50]) - y[::50]).max() < 0.02
    assert model.variance(x[::50]).min() > 0.01


def test_unsafe_tolerances_are_reported():
    model = SOGP(3, 1, capacity=200, noise=0.01, tolerance=1e-10, prune_below=0)
    model.learn(*smooth_stream(3000))
    assert not model.stats["healthy"]


def test_a_full_model_takes_new_teaching():
    rng = np.random.default_rng(3)
    model = SOGP(2, 1, capacity=20, length_scale=0.3)
    model.learn(rng.uniform(-1, 1, (500, 2)), rng.normal(0, 0.1, (500, 1)))
    model.learn(np.full((20, 2), 5), np.ones((20, 1)))
    assert len(model) == 20
    assert model.stats["evicted"] > 400
    assert_allclose(model.predict([5, 5]), 1, atol=0.01)


def test_an_empty_model_gives_the_prior_and_a_weightless_sample_leaves_it():
    model = SOGP(2, 1)
    model.learn([0, 0], [1], weight=0)
    assert (len(model), model.predict([0, 0]), model.variance([0, 0])) == (0, 0, 1.1)


@pytest.mark.parametrize("capacity", [10, 120])
def test_very_heavy_samples_do_not_make_it_diverge(capacity):
    x, y = smooth_stream(30_000)
    y = y + np.random.default_rng(4).normal(0, 0.05, y.shape)
    model = SOGP(3, 1, capacity, length_scale=2.0)
    model.learn(x, y, weight=1e9)
    assert model.stats["healthy"]
    assert abs(model.predict(x[-10:]) - y[-10:]).max() < 0.5


@pytest.mark.parametrize(("capacity", "rows"), [(5, 53), (95, 9), (230, 60)])
def test_the_posterior_of_rows_is_that_of_each_row(capacity, rows):
    x, queries = np.split(np.random.default_rng(0).uniform(-2, 2, (400 + rows, 4)), [400])
    model = SOGP(4, 3, capacity)
    model.learn(x, np.sin(x[:, :3]))
    means, variances = model.posterior(queries)
    np.testing.assert_array_equal(means, model.predict(queries))
    np.testing.assert_allclose(variances, [model.posterior(row)[1] for row in queries], atol=1e-9)
