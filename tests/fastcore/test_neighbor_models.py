import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacenote.fastcore import LocalLinear, NeighborModel, WeightedAverage
from support import neighbor_twins as twins
from support.point_clouds import SHAPES, cloud

both = pytest.mark.parametrize("kind", [WeightedAverage, LocalLinear])


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(
    shape=st.sampled_from(["uniform", "trajectory", "far"]),
    inputs=st.sampled_from([1, 3, 6, 22]),
    count=st.sampled_from([1, 7, 800]),
    neighbors=st.sampled_from([1, 5, 40, 70]),
    width=st.sampled_from([None, 0.5]),
    seed=st.integers(0, 2**32),
)
def test_predictions_match_the_twins(shape, inputs, count, neighbors, width, seed):
    rng = np.random.default_rng(seed)
    x, y = cloud(shape, rng, count, inputs), rng.normal(size=(count, 3))
    weights, scale = rng.uniform(0.1, 2, count), rng.uniform(0.5, 2, inputs)
    query = rng.choice(x) + 0.1 * rng.normal(size=inputs)
    average = WeightedAverage(inputs, 3, count, neighbors, scale, width)
    linear = LocalLinear(inputs, 3, count, neighbors, scale, width, ridge=0.03)
    average.learn(x, y, weights)
    linear.learn(x, y, weights)

    problem = (x / scale, y, weights, query / scale, neighbors, width)
    np.testing.assert_allclose(average.predict(query), twins.weighted_average(*problem), atol=1e-4)
    np.testing.assert_allclose(linear.predict(query), twins.local_linear(*problem, 0.03), atol=1e-4)
    rows, expected = twins.neighbor_weights(x / scale, weights, query / scale, neighbors, width)
    ids, shares = linear.influence(query)
    assert set(ids) == set(rows)
    np.testing.assert_allclose(
        shares[ids.argsort()], expected[rows.argsort()] / expected.sum(), atol=1e-4
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("gap", [0, 30, 1500, 5000])
def test_spacing_matches_the_twin(shape, gap):
    rng = np.random.default_rng(2)
    x, tags = cloud(shape, rng, 2000, 4), np.arange(2000)
    model = WeightedAverage(4, 1, 2000, length_scale=2.0)
    model.learn(x, np.zeros((2000, 1)), tag=tags)
    ids = rng.integers(2000, size=40)
    expected = [twins.spacing(x / 2, tags, row, gap) for row in ids]
    np.testing.assert_allclose(model.spacing(ids, gap), expected, atol=1e-6)


def test_spacing_takes_tags_at_the_ends_of_their_range():
    model = WeightedAverage(1, 1, 3)
    model.learn([[0], [1], [3]], np.zeros((3, 1)), tag=[2**63 - 1, 2**63 - 2, -(2**63)])
    assert model.spacing([0, 1, 2], 5).tolist() == [3, 2, 2]


@both
def test_assess_gives_prediction_and_support_in_one_call(kind):
    model, out = kind(2, 1, 50, length_scale=[1, 10]), np.full(1, 7.0)
    assert model.assess(np.zeros(2), out) == model.support([0, 0]) == np.inf
    assert out == 7
    with pytest.raises(ValueError, match="empty"):
        model.predict([0, 0])
    model.learn([[3, 40], [9, 90]], [[1], [2]])
    assert model.assess(np.zeros(2), out) == model.support([0, 0]) == 5
    assert out == model.predict([0, 0])
    assert model.nearest([0, 0], 2)[1].tolist() == [0, 1]


@both
@pytest.mark.parametrize("width", [None, 1e-6])
@pytest.mark.parametrize("weight", [0, 1e-300, 1, 1e15])
def test_duplicates_and_far_queries_give_the_mean(kind, width, weight):
    model = kind(2, 1, 50, width=width)
    model.learn(np.full((4, 2), 0.1), [[1], [2], [3], [6]], weight)
    np.testing.assert_allclose(model.predict([[0.1, 0.1], [1e9, -1e9]]), 3)


def test_without_ridge_a_plane_is_exact_even_with_redundant_inputs():
    x = np.random.default_rng(3).normal(size=(200, 2))
    x = np.c_[x, x[:, 0], np.ones(200)]
    model = LocalLinear(4, 1, 200, ridge=0)
    model.learn(x, 2 * x[:, :1] - x[:, 1:2] + 5)
    np.testing.assert_allclose(model.predict([4, 1, 4, 1]), 12)


@both
def test_stored_samples_can_be_read_changed_and_removed(kind):
    model = kind(2, 1, 10, length_scale=3.0)
    model.learn([[0.1, 0.2], [1, 1], [2, 2]], [[1], [2], [3]], [1, 2, 3], tag=[7, 8, 2**62])
    model.remove(1)
    model.set_outputs([2], [[9]])
    model.set_weights([0], 0)
    assert model.ids().tolist() == [0, 2]
    assert model.inputs_at(0).tolist() == [0.1, 0.2]
    assert model.outputs_at([2, 0]).tolist() == [[9], [1]]
    assert model.weights_at([0, 2]).tolist() == [0, 3]
    assert model.tags_at([0, 2]).tolist() == [7, 2**62]
    assert model.inputs_at([]).shape == (0, 2)
    np.testing.assert_allclose(model.predict([0, 0]), 9)


def test_a_full_model_keeps_rare_samples_and_takes_new_teaching():
    rng = np.random.default_rng(4)
    model, rare = WeightedAverage(2, 1, 300), rng.uniform(10, 30, (50, 2))
    model.learn(rare, np.zeros((50, 1)))
    model.learn(rng.normal(0, 0.01, (3000, 2)), np.zeros((3000, 1)))
    model.learn(rng.normal(0, 0.01, (3000, 2)), np.ones((3000, 1)))
    assert model.stats == {"points": 300, "capacity": 300, "learned": 6050, "evicted": 5750}
    assert model.support(rare).max() == 0
    assert model.predict([0, 0]) > 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.learn([[0, 0], [1, 1]], [[0], [np.inf]]), "y must be finite"),
        (lambda model: model.learn([[0, 0], [1, 1]], [[0]]), "2 rows"),
        (lambda model: model.learn([1e14, 0], [0]), "length_scale"),
        (lambda model: model.learn([0, 0], [0], weight=-1), "weight"),
        (lambda model: model.learn([0, 0], [0], weight=[1, 1]), "weight"),
        (lambda model: model.learn([0, 0], [0], tag=0.5), "tag"),
        (lambda model: model.set_outputs([0, 1], [[5], [5]]), "no point has id 1"),
        (lambda model: model.set_weights([0], np.nan), "weight"),
        (lambda model: model.spacing([4], 0), "no point has id 4"),
        (lambda model: model.assess(np.zeros(2), np.zeros(2)), "out must"),
        (lambda model: model.assess(np.zeros(2), np.zeros(1, np.float32)), "out must"),
        (lambda model: model.influence(np.zeros((1, 2))), "one sample"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, message):
    model = LocalLinear(2, 1, 4, length_scale=0.01)
    model.learn([0, 0], [1])
    with pytest.raises(ValueError, match=message):
        call(model)
    assert (len(model), model.outputs_at(0), model.weights_at(0)) == (1, 1, 1)


def test_the_base_class_cannot_be_made():
    with pytest.raises(TypeError, match="base class"):
        NeighborModel()
