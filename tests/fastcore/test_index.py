import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacenote.fastcore import NeighborIndex
from support import neighbor_twins as twins
from support.point_clouds import SHAPES, cloud


def assert_exact(index, points, live, x, k):
    distances, ids = index.query(x, k)
    expected, _ = twins.nearest(points[live], x, k)
    np.testing.assert_allclose(distances, expected, atol=2e-6, rtol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(points[ids] - x, axis=1), expected, atol=4e-6)
    assert live[ids].all()
    assert len(set(ids)) == k


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    shape=st.sampled_from(SHAPES),
    dims=st.sampled_from([1, 2, 6, 22]),
    capacity=st.sampled_from([1, 33, 600, 9000]),
    seed=st.integers(0, 2**32),
)
def test_matches_brute_force_as_points_come_and_go(shape, dims, capacity, seed):
    rng = np.random.default_rng(seed)
    supply = cloud(shape, rng, 4 * capacity, dims)
    index = NeighborIndex(dims, capacity)
    points, live = np.zeros((capacity, dims)), np.zeros(capacity, bool)
    for batch in np.split(supply, 4):
        batch = batch[: capacity - len(index)]
        ids = index.add(batch)
        assert not live[ids].any()
        points[ids], live[ids] = batch, True
        index.remove(rng.permutation(np.flatnonzero(live))[: rng.integers(capacity)])
        live[:] = False
        live[index.query(supply[0], len(index))[1]] = True
        for k in (1, 2, 16, 17, 128, 129):
            x = rng.choice(supply) + rng.choice([0, 0.01, 1]) * rng.normal(size=dims)
            assert_exact(index, points, live, x, min(k, len(index)))


@pytest.mark.parametrize("k", [1, 5, 30, 150])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda points: points,
        lambda points: points.round(),  # ties
        lambda points: points * 1e-21,  # squares underflow
        lambda points: np.vstack([points[:1] + 3000, points[1:]]),  # far from the first point
    ],
)
def test_rows_that_share_a_sweep_get_the_answers_that_each_gets_alone(spoil, k):
    points, x = np.split(spoil(np.random.default_rng(k).uniform(-2, 2, (4140, 21))), [4000])
    index = NeighborIndex(21, 4000)
    index.add(points)
    distances, ids = zip(*(index.query(row, k) for row in x), strict=True)
    np.testing.assert_equal(index.query(x, k), (np.array(distances), np.array(ids)))


def test_removes_exactly_the_named_points_and_reuses_their_ids():
    rng = np.random.default_rng(0)
    index = NeighborIndex(3, 5000)
    assert index.add(rng.normal(size=(5000, 3))).tolist() == list(range(5000))
    gone = rng.permutation(5000)[:4990]
    index.remove(gone)
    assert set(index.query(np.zeros(3), 10)[1]) == set(range(5000)) - set(gone)
    assert set(index.add(rng.normal(size=(4990, 3)))) == set(gone)


@pytest.mark.parametrize("shape", SHAPES)
def test_its_memory_suffices_when_every_leaf_is_thinned(shape):
    rng = np.random.default_rng(1)
    capacity = 20_000
    index, points = NeighborIndex(2, capacity), np.zeros((capacity, 2))
    supply = cloud(shape, rng, 8 * capacity, 2)
    for _ in range(12):
        batch, supply = np.split(supply, [capacity - len(index)])
        ids = index.add(batch)
        points[ids] = batch
        assert_exact(index, points, np.ones(capacity, bool), batch[0], 16)
        index.remove(ids[rng.random(len(ids)) < 0.55])


def test_ties_go_to_the_lower_id():
    index = NeighborIndex(2, 20_000)
    index.add(np.ones((20_000, 2)))
    index.remove([0, 3])
    distances, ids = index.query([4.0, 5.0], 4)
    assert distances.tolist() == [5] * 4
    assert ids.tolist() == [1, 2, 4, 5]


def test_results_follow_the_shape_of_the_argument():
    index = NeighborIndex(2, 10)
    assert np.shape(index.add([0, 0])) == ()
    assert index.add([[1, 0], [2, 0]]).tolist() == [1, 2]
    assert index.query([0.9, 0])[1].tolist() == [1]
    assert index.query([[0.9, 0], [3, 0]], k=2)[1].tolist() == [[1, 0], [2, 1]]
    assert index.query(np.empty((0, 2)), k=2)[0].shape == (0, 2)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, ">f8", np.int8, np.uint64, object])
def test_takes_any_type_and_stride(dtype):
    points = np.arange(24).reshape(4, 6).astype(dtype)[::-1, ::2]
    index = NeighborIndex(3, 4)
    index.add(points)
    assert index.query(np.asfortranarray(points))[1].ravel().tolist() == [0, 1, 2, 3]
    assert index.query(points[2])[0] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.add(np.zeros((3, 2))), "too full"),
        (lambda index: index.add([[0, 0], [np.nan, 0]]), "finite"),
        (lambda index: index.add([1e39, 0]), "finite"),
        (lambda index: index.add([1j, 0]), "real numbers"),
        (lambda index: index.add([[0, 0], [0]]), "real numbers"),
        (lambda index: index.query([0, 0, 0]), "shape"),
        (lambda index: index.query([0, 0], k=3), "only 2 points"),
        (lambda index: index.query([0, 0], k=0), "k must be"),
        (lambda index: index.remove([0, 2]), "no point has id 2"),
        (lambda index: index.remove([0, -1]), "no point has id -1"),
        (lambda index: index.remove([1, 1]), "repeat"),
        (lambda index: index.remove([0.5]), "whole numbers"),
        (lambda index: index.remove([True, False]), "whole numbers"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, message):
    index = NeighborIndex(2, 4)
    index.add([[0, 0], [1, 1]])
    with pytest.raises(ValueError, match=message):
        call(index)
    assert len(index) == 2
    assert index.add([2, 2]) == 2
