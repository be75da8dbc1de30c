"""A simulated seven-joint arm: 21 inputs (angles, speeds, accelerations) and 7 torques."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

JOINTS = 7
RATE_HZ = 30
GRAVITY = 9.81
# Shoulder, elbow and wrist of a human-sized arm. A link's own z axis is its joint's axis.
AXIS_TWIST = np.pi / 2 * np.array([1, -1, 1, -1, 1, -1, 1])  # about the previous link's x axis
JOINT_AT_M = np.array(
    [[0, 0, 0], [0, 0.1, 0], [0, -0.2, 0], [0, 0, 0.2], [0, -0.2, 0], [0, 0, 0.2], [0, -0.08, 0]]
)
MASS_AT_M = np.array([*JOINT_AT_M[1:] / 2, [0, 0, 0.06]]) + np.array([0.02, 0, 0])
MASS_KG = np.array([4, 4, 3, 2.7, 1.7, 1.8, 1.0])
INERTIA_KG_M2 = MASS_KG[:, None] * np.array([0.008, 0.006, 0.003])
ROTOR_KG_M2 = np.array([0.3, 0.3, 0.15, 0.15, 0.03, 0.02, 0.01])
FRICTION_N_M = np.array([1.0, 1.0, 0.5, 0.5, 0.12, 0.12, 0.04])  # dry, and again per rad/s
SENSOR_NOISE = np.repeat([0.001, 0.01, 0.1], JOINTS)
TORQUE_NOISE_N_M = FRICTION_N_M / 4
REST_RAD = np.array([0.6, 0.5, 0, 1.2, 0, 0.3, 0])
MOVE_TICKS = 8 * RATE_HZ
GESTURES = 10


def rigid_body_torques(angle: Floats, speed: Floats, acceleration: Floats) -> Floats:
    """Recursive Newton-Euler, for rows of joint states."""
    axis = np.array([0.0, 0.0, 1.0])
    spin = spin_rate = np.zeros((len(angle), 3))
    linear = spin + GRAVITY * axis
    links = []
    for joint in range(JOINTS):
        turn = _rotation(0, AXIS_TWIST[joint]) @ _rotation(2, angle[:, joint])
        linear = linear + _acceleration_at(JOINT_AT_M[joint], spin, spin_rate)
        linear, spin, spin_rate = np.einsum("nji,vnj->vni", turn, [linear, spin, spin_rate])
        own_spin = speed[:, [joint]] * axis
        spin_rate = spin_rate + np.cross(spin, own_spin) + acceleration[:, [joint]] * axis
        spin = spin + own_spin
        force = MASS_KG[joint] * (linear + _acceleration_at(MASS_AT_M[joint], spin, spin_rate))
        moment = INERTIA_KG_M2[joint] * spin_rate + np.cross(spin, INERTIA_KG_M2[joint] * spin)
        links.append((turn, force, moment + np.cross(MASS_AT_M[joint], force)))
    torques = np.empty_like(angle)
    force = moment = np.zeros(3)
    for joint, (turn, own_force, own_moment) in reversed(list(enumerate(links))):
        force, moment = force + own_force, moment + own_moment
        torques[:, joint] = moment[:, 2]
        force, moment = np.einsum("nij,vnj->vni", turn, [force, moment])
        moment = moment + np.cross(JOINT_AT_M[joint], force)
    return torques


def _rotation(axis: int, angle: Floats) -> Floats:
    generator = np.cross(np.eye(3), np.eye(3)[axis])
    angle = np.asarray(angle)[..., None, None]
    turn = np.sin(angle) * generator + (1 - np.cos(angle)) * (generator @ generator)
    return np.asarray(np.eye(3) + turn, np.float64)


def _acceleration_at(offset: Floats, spin: Floats, spin_rate: Floats) -> Floats:
    return np.cross(spin_rate, offset) + np.cross(spin, np.cross(spin, offset))


def record(rng: np.random.Generator, rows: int, repeating: bool) -> tuple[Floats, Floats]:
    """A noisy log of 8 s moves: variations on ten gestures if `repeating`, else each one new."""
    gestures = [_gesture(rng) for _ in range(GESTURES)]
    moves = [
        _perform(rng, gestures[rng.integers(GESTURES)] if repeating else _gesture(rng))
        for _ in range(0, rows, MOVE_TICKS)
    ]
    states = np.concatenate(moves)[:rows]
    angle, speed, acceleration = np.split(states, 3, axis=1)
    torques = rigid_body_torques(angle, speed, acceleration) + ROTOR_KG_M2 * acceleration
    torques += FRICTION_N_M * (np.tanh(speed / 0.05) + speed)
    return rng.normal(states, SENSOR_NOISE), rng.normal(torques, TORQUE_NOISE_N_M)


def _gesture(rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """A posture, two complex amplitudes a joint, and their angular frequencies."""
    amplitudes = rng.uniform(0.3, 1, (2, JOINTS)) * [[0.6], [0.2]]
    phases = np.exp(2j * np.pi * rng.random((2, JOINTS)))
    rates = rng.uniform(1.5, 3) * np.array([[1], [2]])
    return rng.normal(REST_RAD, 0.3), amplitudes * phases, rates


def _perform(rng: np.random.Generator, gesture: tuple[Floats, Floats, Floats]) -> Floats:
    posture, amplitudes, rates = gesture
    rates = rates * rng.uniform(0.85, 1.15)
    seconds = rng.uniform(0, 10) + np.arange(MOVE_TICKS)[:, None, None] / RATE_HZ
    waves = amplitudes * rng.uniform(0.85, 1.15, JOINTS) * np.exp(1j * rates * seconds)
    angle, speed, acceleration = ((waves * (1j * rates) ** n).real.sum(1) for n in range(3))
    return np.hstack([angle + rng.normal(posture, 0.05), speed, acceleration])
