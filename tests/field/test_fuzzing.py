"""Each parser gets real messages with parts changed, and checksums put right so it reads on."""

import asyncio
import copy
import hashlib
import io
import math
import tempfile
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacenote.controller.advice.operators import Child, Operator
from pacenote.controller.link import messages as m
from pacenote.controller.link import signing
from pacenote.controller.skill.copies import open_like
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.skill.fitting import stored_task
from pacenote.controller.skill.parcel import pack
from pacenote.controller.skill.runs import tick_layout
from pacenote.controller.supervisor.assembly import assemble
from pacenote.controller.supervisor.desk import Desk
from pacenote.controller.supervisor.pacer import Pacer
from pacenote.controller.supervisor.settings import Settings
from pacenote.controller.supervisor.telemetry import telemetry
from pacenote.controller.tasks.catalog import make_task
from pacenote.drivers.bridge.codec import MAX_MESSAGE, Envelope
from pacenote.drivers.rmp import codec as rmp
from pacenote.drivers.rmp_udp import codec as rmp_udp
from pacenote.drivers.sim.plane import Plane
from support.format_fixture import FOLDER, unpacked
from support.rig import Bench
from support.rigs import EMULATORS, rig_for
from support.sizes import sizes

NUMBERS = [0, 1, -1, 7, 2**31, 2**63 - 1, -(2**63) + 1, 0.0, 0.5, -0.5, 1e-320, 1e30, -1e308, 1e308]
ODD = [
    None,
    True,
    math.nan,
    math.inf,
    2**64 - 1,
    "",
    "\0",
    "x" * 300,
    b"",
    b"\xff" * 9,
    [],
    {},
    [[]],
]
CHANCE = st.randoms(use_true_random=True)  # hypothesis gives the seed


def places(plain):
    """Every container and key in it, however deep."""
    if isinstance(plain, dict | list):
        for key in plain if isinstance(plain, dict) else range(len(plain)):
            yield plain, key
            yield from places(plain[key])


def mutated(plain, chance):
    """Mostly with a value of the same type, since a wrong type is refused at the door."""
    plain = copy.deepcopy(plain)
    for _ in range(chance.choice([1, 1, 2, 3])):
        if not (found := list(places(plain))):
            break
        parent, key = chance.choice(found)
        alike = [copy.deepcopy(p[k]) for p, k in found if type(p[k]) is type(parent[key])]
        numbers = NUMBERS if type(parent[key]) in (int, float) else alike
        if chance.random() < 0.15:
            del parent[key]
        else:
            parent[key] = copy.deepcopy(
                chance.choice(chance.choice([numbers, numbers, alike, ODD]))
            )
    return plain


def scrambled(data, chance):
    at = chance.randrange(len(data) + 1)
    junk = chance.choice(
        [chance.randbytes(chance.randint(1, 8)), b"\xff" * 4, bytes(4), b"\x7f\x7f\xff\xff", b"nan"]
    )
    return chance.choice([data[:at] + junk + data[at + len(junk) :]] * 6 + [data[:at], junk + data])


# Serial framers


@sizes("examples", 40, 5000)
def test_a_framer_finds_the_same_however_a_stream_is_cut_and_holds_little_back(examples):
    frame, message = rmp.encode_command(5, -5), {"type": "stop"}
    wrapped = Envelope(serial=True).wrap(message)
    marks = st.sampled_from([frame, frame[:7], rmp.SYNC, wrapped, wrapped[:5], b"\xc0", b"\xdb"])

    @settings(max_examples=examples)
    @given(st.lists(marks | st.binary(max_size=30)).map(b"".join), st.integers(1, 40))
    def feed(junk, size):
        data = junk + bytes(rmp.SIZE) + frame + wrapped
        pieces = [data[at : at + size] for at in range(0, len(data), size)]
        framer, envelope = rmp.Framer(), Envelope(serial=True)
        frames = [each for piece in pieces for each in framer.feed(piece)]
        messages = [each for piece in pieces for each in envelope.unwrap([piece])]
        assert frames == rmp.Framer().feed(data) and frames[-1] == frame
        assert messages == Envelope(serial=True).unwrap([data]) and messages[-1] == message

    feed()
    framer, envelope = rmp.Framer(), Envelope(serial=True)
    for _ in range(20):
        assert framer.feed(b"\xf0" * 10_000) == envelope.unwrap([b"\xdb" * 10_000]) == []
    assert len(framer._rest) < rmp.SIZE and len(envelope._rest) <= 2 * MAX_MESSAGE


# Robots' frames


def _rmp(data, chance):
    frames = [
        scrambled(data, chance)[at : at + rmp.SIZE - 1] for at in range(0, len(data), rmp.SIZE)
    ]
    return b"".join(each + bytes([rmp.checksum(each)]) for each in frames)


def _bridge(data, chance):
    packed = msgpack.packb(mutated(msgpack.unpackb(data), chance))
    return chance.choice([packed, packed, scrambled(data, chance)])


GARBLE = {
    "rmp": _rmp,
    "rmp-udp": lambda data, chance: rmp_udp.seal(scrambled(data[:-2], chance)),
    "bridge": _bridge,
    "aibo": scrambled,
}


@sizes("examples", 15, 1000)
@pytest.mark.parametrize("name", GARBLE)
def test_whatever_a_base_sends_its_driver_carries_on_and_moves_nothing(name, examples):
    with rig_for(EMULATORS[name]()) as rig:
        base, emit, body = rig.emulator, rig.emulator._emit, rig.driver.body
        gaps = np.repeat([x.gaps for x in body.sensors], [x.size for x in body.sensors])

        @settings(max_examples=examples)
        @given(CHANCE)
        def garble(chance):
            base._emit = lambda port, data: emit(
                port, GARBLE[name](data, chance) if chance.random() < 0.5 else data
            )
            for _ in range(6):
                rig.tick()
                assert not base.moving and len(rig.reading.values) == len(gaps)
                assert "pose" not in body.slots or np.isfinite(rig["pose"]).all()
            base._emit = emit
            assert any(not rig.run(0.1) for _ in range(100)), rig.reading.fault

        garble()


# Link messages


@sizes("examples", 60, 5000)
def test_no_bytes_without_the_key_are_accepted(examples):
    hellos = signing.make_hello(), signing.make_hello()
    teacher = signing.Signer(bytes(32), *hellos, robot=False)
    datagram, frame = teacher.seal_datagram(b"go"), teacher.seal_frame(b"go")[4:]

    @settings(max_examples=examples)
    @given(CHANCE)
    def forge(chance):
        robot = signing.Signer(bytes(32), *hellos, robot=True)
        if (forged := scrambled(datagram, chance)) != datagram:
            assert robot.open_datagram(forged) is None
            assert robot.open_datagram(datagram) == (b"go", True)
        if (forged := scrambled(frame, chance)) != frame:
            with pytest.raises(signing.LinkError):
                robot.open_frame(forged)

    forge()


def requests(run, lesson, echo):
    gently = Operator("gently", (Child("speed", 0.0, 0.5), Child("turn")), {"on": ("+", "-")})
    square = ((0.0, 0.0), (30.0, 0.0), (30.0, 30.0), (0.0, 30.0))
    return [
        m.Pulse(*echo, (1.0, 0.0), advance=1),
        m.Arm(*echo, "policy", 1.0, 1.0, "Ann"),
        m.ArmAlone(*echo, "ticket", 1.0),
        m.SetGoal(*echo, (1.0, 0.0, 0.0)),
        m.Place(0.5, square),
        m.GetTicks(run, 5),
        m.GetPage(run, 5, 50),
        m.Explain(run, 5),
        m.Preview(run, 5, 50, "gently", "on", gently),
        m.Advise("new", run, 5, 50, "speed", "+", "Ann"),
        m.Define(gently),
        m.Undo(lesson, undone=False),
        m.Rate(run, 0.5),
        m.PrepareTrial("advice"),
        m.AddPrimitive("part"),
        m.UndoPrimitive("part"),
        m.Upload("0" * 64, 9, 0, b"abc"),
        m.Merge("0" * 64),
    ]


@sizes("examples", 150, 10_000)
def test_any_signed_request_is_answered_or_refused_and_the_tick_goes_on(skill, tmp_path, examples):
    options = Settings(skill, "", listen="127.0.0.1:0", key=tmp_path / "key", lockstep=True)
    with assemble(world := Bench(), options) as robot, asyncio.Runner() as loop:
        pilot = robot.pilot
        run, lesson = robot.desk.skill.runs()[-1].id, robot.desk.skill.lessons()[-1].id

        @settings(max_examples=examples)
        @given(CHANCE)
        def send(chance):
            robot.stop(emergency=False)
            robot.hear("ann", m.Pulse(pilot.authority.tick, 0, advance=1))
            echo = pilot.authority.tick, pilot.authority.stops
            name, plain = msgpack.unpackb(m.encode(chance.choice(requests(run, lesson, echo))))
            payload, reply = msgpack.packb([name, mutated(plain, chance)]), m.Done()
            with suppress(ValueError, OSError):
                request = m.decode(scrambled(payload, chance) if chance.random() < 0.1 else payload)
                if isinstance(request, m.Pulse):
                    robot.hear("ann", request)
                else:
                    reply = loop.run(robot.answer("ann", request))
            assert type(m.decode(m.encode(reply))) is type(reply)
            assert m.decode(m.encode(telemetry(pilot, robot.desk, Pacer()))).storage is None
            assert robot._failure is None and np.isfinite(world.commands[-1]).all()

        send()


# Pushed skills


def with_odd_ticks(page, layout, chance):
    ticks = np.frombuffer(page["ticks"], layout).copy()
    column = ticks[chance.choice(layout.names)]
    odd = [0, 2, 255] if column.dtype == np.uint8 else [math.nan, math.inf, 3e38, -3e38, 0]
    column[chance.choice([slice(None), chance.randrange(len(ticks))])] = chance.choice(odd)
    return page | {"ticks": ticks.tobytes()}


@sizes("examples", 20, 1500)
@pytest.mark.parametrize("name", ["1-every-kind", "1-route"])
def test_a_pushed_skill_is_refused_whole_or_can_be_learned(name, examples, tmp_path):
    with SkillFile(unpacked(FOLDER / f"{name}.skill.xz", tmp_path)) as theirs:
        pack(whole := theirs.contents(), theirs.pages, parcel := io.BytesIO())
        task, layout = stored_task(theirs), tick_layout(theirs.task)
        sights = theirs.ticks(theirs.runs()[0].id, 10, 30)["observation"].astype(float)
    contents, *pages = msgpack.Unpacker(io.BytesIO(parcel.getvalue()))
    whole = replace(whole, recipe=replace(whole.recipe, capacity=2000))

    @settings(max_examples=examples)
    @given(CHANCE)
    def push(chance):
        parts, at = [contents.copy(), *pages], 1 + chance.randrange(len(pages))
        match key := chance.choice([*contents, "lessons", "lessons", "runs", *["ticks"] * 4]):
            case "ticks":
                parts[at] = with_odd_ticks(parts[at], layout, chance)
            case _:
                parts[0] |= mutated({key: contents[key]}, chance)
        data = b"".join(map(msgpack.packb, parts))
        data = scrambled(data, chance) if chance.random() < 0.1 else data
        digest = hashlib.sha256(data).hexdigest()
        with (
            tempfile.TemporaryDirectory() as folder,
            open_like(Path(folder, "skill"), whole) as skill,
            closing(Desk(skill, True, task or make_task("route", Plane.body))) as desk,
        ):
            before = skill.contents()
            desk.answer(m.Upload(digest, len(data), 0, data))
            try:
                desk.answer(m.Merge(digest))
            except ValueError:
                assert skill.contents() == before, desk.problem
            assert desk.problem is None
            assert m.decode(m.encode(skill.contents())) == skill.contents()
            assert not len(desk.model()) or np.isfinite(desk.model().predict(sights)).all()

    push()
