import numpy as np
import pytest
from scipy import optimize, stats

from pacenote.fastcore import (
    LWPR,
    SOGP,
    LocalLinear,
    Scales,
    SelfScaled,
    WeightedAverage,
    fit_scales,
    likelihood,
)
from pacenote.tools.experiments import arm_dynamics
from support.generated_logs import wander

KINDS = [WeightedAverage, LocalLinear, SOGP, LWPR]


def waves(rows, seed=0):
    """Quick along the first input, slow along the second, and flat along the third."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, 3))
    return x, rng.normal(np.sin(5 * x[:, :1]) + x[:, 1:2], 0.1)


def test_the_likelihood_is_a_gaussians_and_its_slopes_are_right():
    x, y = waves(20)
    noises = np.array([np.eye(20), 0.5 ** np.abs(np.arange(20) - np.arange(20)[:, None])])

    def parts(logs):
        return x / np.exp(logs[:3]), np.exp(logs[3:]), noises, y

    def ours(logs):
        return likelihood._log_likelihood(*parts(logs))

    def exact(logs):
        scaled, variances, *_ = parts(logs)
        kernel = np.exp(-np.square(scaled[:, None] - scaled).sum(2) / 2)
        power = likelihood._slopes_and_powers(*parts(logs))[1]
        covariance = power * (kernel + np.tensordot(variances, noises, 1))
        return stats.multivariate_normal(cov=covariance).logpdf(y[:, 0])

    one, other = np.log([[0.3, 1, 2, 0.1, 0.05], [1, 0.5, 1, 0.2, 0.3]])
    assert ours(one) - ours(other) == pytest.approx(exact(one) - exact(other))
    slopes = likelihood._slopes_and_powers(*parts(one))[0]
    assert slopes == pytest.approx(optimize.approx_fprime(one, ours), abs=1e-4)


def test_widths_and_noise_are_found_in_any_units():
    x, y = waves(120)
    scales = fit_scales(x, y)
    quick, slow, flat = scales.length_scale
    assert 3 * quick < slow < flat
    assert scales.output_scale * scales.noise**0.5 == pytest.approx(0.1, rel=0.25)
    other = fit_scales(x * [1e-6, 1e6, 1] + 7, y * 1e4)
    assert other.length_scale == pytest.approx(scales.length_scale * [1e-6, 1e6, 1], rel=1e-3)
    assert other.output_scale == pytest.approx(scales.output_scale * 1e4, rel=1e-3)


def test_repeated_rows_a_wild_value_and_constant_columns_change_little():
    x, y = waves(120)
    clean = fit_scales(x, y)
    x[5, 2] = 1e9
    x, y = (np.c_[each, np.full(120, 4.0)].repeat(5, axis=0) for each in (x, y))
    scales = fit_scales(x, y)
    assert scales.length_scale[[0, 3]] == pytest.approx([clean.length_scale[0], 4], rel=0.2)
    assert scales.output_scale[0] * scales.noise**0.5 == pytest.approx(0.1, rel=0.25)


def test_noise_that_lingers_is_not_taken_for_detail():
    rng = np.random.default_rng(0)
    x = wander(rng, 200, 2, ticks=3)
    scales = fit_scales(x, x[:, :1] + 0.3 * wander(rng, 200, 1, ticks=5))
    assert scales.length_scale.min() > 2


@pytest.mark.parametrize("kind", KINDS)
def test_each_learner_learns_raw_units_and_survives_a_copy_and_a_file(kind, tmp_path):
    (x, y), (queries, truth) = (
        (x * [1e3, 1e-3, 1] + 50, y * 40 + 900) for x, y in (waves(600), waves(100, 1))
    )
    model = SelfScaled.fit(kind, x[:100], y[:100])
    early = model.copy()
    before = early.predict(queries)
    model.learn(x[100:], y[100:])
    assert np.square(model.predict(queries) - truth).mean() < 0.1 * truth.var()
    assert np.array_equal(early.predict(queries), before, equal_nan=True)
    model.save(tmp_path / "model")
    loaded = SelfScaled.load(tmp_path / "model")
    assert np.array_equal(loaded.predict(queries[0]), model.predict(queries)[0])


@pytest.mark.parametrize("kind", [WeightedAverage, LocalLinear, SOGP])
def test_one_row_is_enough_to_start(kind):
    model = SelfScaled.fit(kind, [[1.0, 2.0]], [[3.0]], capacity=7)
    assert (model.predict([1, 2]), model.learner.capacity) == (pytest.approx([3]), 7)


def test_variance_is_in_the_outputs_units():
    x, y = waves(100)
    model = SelfScaled.fit(SOGP, x, 50 * y)
    assert np.median(model.variance(x)) ** 0.5 == pytest.approx(5, rel=0.3)
    assert model.variance([30, 0, 0]) >= 0.9 * np.var(50 * y)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_scales([[1], [np.nan]], [[1], [2]]), r"x\[1, 0\] is nan"),
        (lambda: fit_scales([[1], [2]], [[1]]), "y must have 2 rows"),
        (lambda: fit_scales([1, 2], [[1], [2]]), "a row per sample"),
        (lambda: fit_scales([["a"]], [[1]]), "real numbers"),
        (lambda: Scales([0], [0], [0], [1], 0.1), "positive scale"),
        (lambda: SelfScaled.fit(dict, [[1]], [[1]]), "one of the classes"),
        (lambda: SelfScaled.fit(SOGP, [[1]], [[1]]).predict([1, 2]), r"shape \(1,\)"),
        (lambda: SelfScaled(SOGP(2, 1), fit_scales([[1]], [[1]])), "another number"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_bare_learners_file_is_refused(tmp_path):
    SOGP(1, 1).save(tmp_path / "model")
    with pytest.raises(ValueError, match="holds a SOGP"):
        SelfScaled.load(tmp_path / "model")


def test_the_arms_torques_obey_mechanics():
    rng = np.random.default_rng(0)
    angle, speed = rng.normal(size=(2, arm_dynamics.JOINTS))
    each, zero = np.eye(len(angle)), np.zeros((len(angle),) * 2)

    def torques(angle, speed, acceleration):
        return arm_dynamics.rigid_body_torques(angle + zero, speed + zero, acceleration)

    def mass(angle):
        return torques(angle, 0, each) - torques(angle, 0, zero)

    assert mass(angle) == pytest.approx(mass(angle).T, abs=1e-9)
    assert np.linalg.eigvalsh(mass(angle)).min() > 0
    # With no acceleration, the power beyond gravity's is the rate of change of kinetic energy.
    power = speed @ (torques(angle, speed, zero) - torques(angle, 0, zero))[0]
    mass_rate = (mass(angle + 1e-5 * speed) - mass(angle - 1e-5 * speed)) / 2e-5
    assert power == pytest.approx(speed @ mass_rate @ speed / 2, rel=1e-4)


def test_raw_torques_are_learned_better_than_by_a_linear_fit():
    x, torques = arm_dynamics.record(np.random.default_rng(0), 8400, repeating=True)
    model = SelfScaled.fit(SOGP, x[:6000:40], torques[:6000:40], capacity=150)
    model.learn(x[:6000:4], torques[:6000:4])
    design = np.c_[x, np.ones(len(x))]
    linear = design @ np.linalg.lstsq(design[:6000], torques[:6000], rcond=None)[0]
    ours, theirs = (
        np.mean(np.square(guesses - torques[6000:]) / torques.var(0))
        for guesses in (model.predict(x[6000:]), linear[6000:])
    )
    assert ours < theirs
