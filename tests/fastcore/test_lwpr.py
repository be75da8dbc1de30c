import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pacenote.fastcore import LWPR
from support.lwpr_twin import LWPRTwin


@pytest.mark.parametrize(("init_d", "fields", "trusted"), [(25, 25, 25), (100, 70, 67)])
def test_matches_the_original_library(cross, init_d, fields, trusted):
    model = LWPR(inputs=2, outputs=1, capacity=1000, init_d=init_d, w_gen=0.2)
    model.learn(cross.x, cross.y)
    assert (len(model), model.stats["trusted"]) == (fields, [trusted])
    column = f"lwpr_d{init_d}"
    assert_allclose(model.predict(cross.grid)[:, 0], cross.expected[column], atol=2e-7)
    assert_allclose(model.deviation(cross.grid)[:, 0], cross.expected[f"{column}_conf"], atol=2e-7)


def learn_beside_twin(x, y, weights, **options):
    twin = LWPRTwin(**options)
    for sample in zip(x, y, weights, strict=True):
        twin.learn(*sample)
    for blend in (False, True):
        model = LWPR(x.shape[1], 1, 200, blend=blend, **options)
        model.learn(x, y[:, None], weights)
        means, deviations = np.transpose([twin.predict(row, blend) for row in 2 * x[:30]])
        assert len(model) == len(twin.fields)
        assert_allclose(model.predict(2 * x[:30])[:, 0], means, atol=1e-6)
        assert_allclose(model.deviation(2 * x[:30])[:, 0], deviations, atol=1e-6, rtol=1e-5)
    return model


@settings(max_examples=8)
@given(inputs=st.sampled_from([1, 2, 3, 9]), seed=st.integers(0, 2**32))
def test_matches_the_twin(inputs, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (300, inputs))
    y = np.sin(3 * x[:, 0]) + rng.normal(0, 0.05, 300)
    learn_beside_twin(x, y, rng.uniform(0.5, 2, 300), init_d=20 / inputs**1.5)


def test_adds_projections_for_correlated_inputs():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 4)) * [1, 0.5, 0.25, 0.12]
    y = x @ [0.1, 0.2, 0.4, 0.8] + rng.normal(0, 0.001, 3000)
    model = learn_beside_twin(x, y, np.ones(3000), init_d=0.05)
    assert model.stats["projections"][0] > 2
    limited = LWPR(4, 1, init_d=0.05, projections=2)
    limited.learn(x, y[:, None])
    assert limited.stats["projections"] == [2]
    assert np.std(model.predict(x)[:, 0] - y) < np.std(limited.predict(x)[:, 0] - y)


def test_prunes_fields_that_overlap():
    x = np.random.default_rng(1).uniform(-1, 1, (300, 2))
    model = learn_beside_twin(x, x[:, 0] ** 2, np.ones(300), init_d=4.0, w_prune=0.6)
    assert model.stats["pruned"] > 0


def test_learning_the_metric_lowers_the_error(cross):
    errors = []
    for rate in (0, 50):
        model = LWPR(2, 1, init_d=25.0, metric_rate=rate)
        model.learn(np.tile(cross.x, (30, 1)), np.tile(cross.y, (30, 1)))
        errors.append(np.mean((model.predict(cross.grid)[:, 0] - cross.expected["truth"]) ** 2))
    assert errors[1] < 0.7 * errors[0]


def test_outputs_are_independent_and_scales_only_change_units(cross):
    plain = LWPR(2, 1, init_d=25.0)
    plain.learn(cross.x, cross.y)
    scaled = LWPR(2, 2, init_d=25.0, length_scale=[100, 1], output_scale=[1, 30])
    scaled.learn(cross.x * [100, 1] + 5e6, np.c_[cross.x[:, 0], 30 * cross.y])
    grid = cross.grid * [100, 1] + 5e6
    assert_allclose(scaled.predict(grid)[:, 1:], 30 * plain.predict(cross.grid), atol=1e-4)
    assert_allclose(scaled.deviation(grid)[:, 1:], 30 * plain.deviation(cross.grid), atol=1e-4)


def test_says_when_it_has_no_support(cross):
    model, out = LWPR(2, 1), np.full(1, 7.0)
    assert np.isnan(model.predict([0, 0]))
    model.learn(cross.x, cross.y)
    assert np.isnan(model.predict([5, 5]))
    assert model.assess([5, 5], out) == model.deviation([5, 5]) == np.inf
    assert out == 7
    assert model.assess([0, 0], out) == model.deviation([0, 0]) < 1
    assert out == model.predict([0, 0])


def test_a_full_model_takes_new_teaching(cross):
    model = LWPR(2, 1, capacity=30, init_d=25.0)
    model.learn(cross.x, cross.y)
    model.learn(np.tile(cross.x + 10, (4, 1)), np.full((2000, 1), 3.0))
    assert len(model) == 30
    assert model.stats["evicted"] > 0
    assert_allclose(model.predict(cross.x + 10), 3)
