"""What all learners promise: copies, files, threads, fixed memory and clear refusals."""

import contextlib
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pacenote.fastcore import LWPR, SOGP, LocalLinear, NeighborIndex, WeightedAverage
from support.point_clouds import cloud

X = cloud("trajectory", np.random.default_rng(0), 3000, 3).round(1)  # with many exact ties
Y = np.sin(3 * X[:, :2])
CAPACITIES = {WeightedAverage: 700, LocalLinear: 700, SOGP: 30, LWPR: 20}


@pytest.fixture(params=list(CAPACITIES))
def model(request):
    full = request.param(3, 2, CAPACITIES[request.param], length_scale=[0.5, 0.7, 1])
    full.learn(X[:1500], Y[:1500])
    return full


def reloaded(model, folder):
    model.save(folder / "model")
    return type(model).load(folder / "model")


@pytest.mark.parametrize(
    "duplicate",
    [reloaded, lambda model, _: model.copy(), lambda model, _: pickle.loads(pickle.dumps(model))],
)
def test_a_duplicate_is_independent_and_goes_on_bit_for_bit(model, duplicate, tmp_path):
    before, twin = model.predict(X), duplicate(model, tmp_path)
    twin.learn(X[1500:], Y[1500:])
    assert_array_equal(model.predict(X), before)
    for x, y in zip(X[1500:], Y[1500:], strict=True):
        model.learn(x, y)
        model.predict(x)
    assert_array_equal(twin.predict(X), model.predict(X))
    assert twin.stats == model.stats
    assert model.stats["evicted"] > 0


def test_an_index_is_saved_with_its_free_ids(tmp_path):
    index = NeighborIndex(3, 3000)
    index.add(X)
    index.remove([7, 2000, 5])
    twin = reloaded(index, tmp_path)
    assert_array_equal(twin.add(X[:3]), index.add(X[:3]))
    assert_array_equal(twin.query(X + 0.01, 9), index.query(X + 0.01, 9))


@pytest.mark.parametrize("kind", CAPACITIES)
def test_an_empty_model_can_be_saved(kind, tmp_path):
    assert len(reloaded(kind(2, 1, 10), tmp_path)) == 0


def test_saving_writes_only_the_named_file_and_a_failure_leaves_nothing(model, tmp_path):
    (tmp_path / "folder").mkdir()
    model.save(str(tmp_path / "model.v1"))
    with pytest.raises(OSError, match="folder"):
        model.save(tmp_path / "folder")
    assert {path.name for path in tmp_path.iterdir()} == {"model.v1", "folder"}


def test_a_cut_altered_or_foreign_file_is_refused(model, tmp_path):
    path = tmp_path / "model"
    model.save(path)
    with pytest.raises(ValueError, match="not a NeighborIndex"):
        NeighborIndex.load(path)
    whole = path.read_bytes()
    middle = len(whole) // 2
    for damaged in (
        b"",
        b"text",
        whole[:middle],
        whole[:middle] + b"?" * 400 + whole[middle + 400 :],
    ):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged"):
            type(model).load(path)


def test_wrong_arrays_in_a_whole_file_are_refused_or_harmless(model, tmp_path):
    path = tmp_path / "model.npz"
    model.save(path)
    arrays, rng = dict(np.load(path)), np.random.default_rng(1)
    for name in sorted(arrays.keys() - {"header"}):
        np.savez(path, **{**arrays, name: arrays[name][..., None]})
        with pytest.raises(ValueError, match=name):
            type(model).load(path)
        for value in (-1, 0, 5, 2**31 - 1):
            altered = arrays[name].copy()
            altered[rng.random(altered.shape) < 0.5] = np.array(value).astype(altered.dtype)
            np.savez(path, **{**arrays, name: altered})
            with contextlib.suppress(ValueError):
                loaded = type(model).load(path)
                loaded.learn(X[:100], Y[:100])
                assert loaded.predict(X[:9]).shape == (9, 2)
                assert len(loaded) <= loaded.capacity


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e39])
def test_one_bad_number_refuses_the_whole_batch(model, bad):
    before, stats = model.predict(X), model.stats
    for spoiled in range(3):
        arguments = [X[:50].copy(), Y[:50].copy(), np.ones(50)]
        arguments[spoiled][-1] = bad
        with pytest.raises(ValueError, match=["x must", "y must", "weight must"][spoiled]):
            model.learn(*arguments)
    with pytest.raises(ValueError, match="shape"):
        model.learn(X.T, Y.T)
    assert model.stats == stats
    assert_array_equal(model.predict(X), before)


@pytest.mark.parametrize("kind", CAPACITIES)
@pytest.mark.parametrize(
    "setting",
    [{"inputs": 0}, {"capacity": 2.5}, {"capacity": 10**12}, {"length_scale": [1, 0]}],
)
def test_a_bad_setting_is_named(kind, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        kind(**{"inputs": 2, "outputs": 1, **setting})


def test_a_second_thread_is_refused_and_spoils_nothing(model):
    x, y = np.tile(X, (5, 1)), np.tile(Y, (5, 1))
    alone, refused, batches = model.copy(), threading.Event(), 0

    def pry():
        while not refused.is_set():
            try:
                model.predict(X[0])
            except RuntimeError:
                refused.set()

    with ThreadPoolExecutor() as pool:
        prying = pool.submit(pry)
        try:
            while not refused.is_set() and batches < 200:
                model.learn(x, y)
                batches += 1
            assert refused.is_set()
        finally:
            refused.set()
        prying.result()
    for _ in range(batches):
        alone.learn(x, y)
    assert_array_equal(model.predict(X), alone.predict(X))


def test_it_can_predict_while_another_thread_copies_it(model):
    expected = model.predict(X[:50])
    with ThreadPoolExecutor() as pool:
        copies = pool.submit(lambda: [model.copy() for _ in range(5)])
        while not copies.done():
            assert_array_equal(model.predict(X[:50]), expected)
    assert_array_equal(copies.result()[-1].predict(X[:50]), expected)


def test_memory_does_not_grow(model):
    out = np.empty(2)
    tracemalloc.start()
    try:
        for x, y in zip(X, Y, strict=True):
            model.learn(x, y)
            model.assess(x, out)
        assert tracemalloc.get_traced_memory()[1] < 20_000
    finally:
        tracemalloc.stop()
