import math
from contextlib import suppress

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.link import messages as m
from pacenote.controller.link import signing
from pacenote.controller.link.address import parse_address
from pacenote.controller.link.keys import ensure_key, read_key

KEY = bytes(range(32))


def ends(teacher_key=KEY):
    hellos = signing.make_hello(), signing.make_hello()
    return signing.Signer(KEY, *hellos, robot=True), signing.Signer(
        teacher_key, *hellos, robot=False
    )


def test_a_message_is_its_name_and_a_map_of_fields():
    payload = msgpack.packb(["Pulse", {"tick": 5, "stops": 1, "action": [1, 0.5], "later": 0}])
    assert m.decode(payload) == m.Pulse(5, 1, (1.0, 0.5))
    assert msgpack.unpackb(m.encode(m.Undo("a"))) == ["Undo", {"lesson": "a", "undone": True}]


@pytest.mark.parametrize(
    ("plain", "cause"),
    [
        (["Pulse", {"tick": 1}], "lacks 'stops'"),
        (["Pulse", {"tick": 1.5, "stops": 0}], "tick must be a whole number"),
        (["Pulse", {"tick": 1, "stops": 0, "action": [math.nan]}], "action must be a finite"),
        (["Arm", {"tick": 1, "stops": 0, "driver": "cat"}], "one of teacher, policy"),
        (["Explode", {}], "unknown message"),
    ],
)
def test_a_malformed_message_names_its_fault(plain, cause):
    with pytest.raises(ValueError, match=cause):
        m.decode(msgpack.packb(plain))


FIELDS = st.sampled_from(["tick", "stops", "action", "driver", "operator", "name", "track"])
PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner),
)


@given(
    st.binary()
    | st.tuples(st.sampled_from(["Pulse", "Arm", "Define", "Place"]), PLAIN).map(msgpack.packb)
)
def test_any_payload_is_a_message_that_round_trips_or_a_value_error(payload):
    message = None
    with suppress(ValueError):
        message = m.decode(payload)
    assert message is None or m.decode(m.encode(message)) == message


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="msgpack"):
        m.decode(b"\x91" * 100_000 + b"\x00")


def test_only_the_right_key_is_trusted_and_a_proof_cannot_be_reflected():
    robot, teacher = ends()
    assert robot.trusts(teacher.proof) and teacher.trusts(robot.proof)
    assert not robot.trusts(robot.proof)
    robot, stranger = ends(bytes(32))
    assert not robot.trusts(stranger.proof)


def test_a_frame_cannot_be_replayed():
    robot, teacher = ends()
    body = teacher.seal_frame(b"arm")[signing.LENGTH.size :]
    assert robot.open_frame(body) == b"arm"
    with pytest.raises(signing.LinkError):
        robot.open_frame(body)


@given(st.lists(st.integers(0, 19), max_size=60))
def test_each_datagram_is_accepted_once_in_any_order(order):
    robot, teacher = ends()
    sent = [teacher.seal_datagram(bytes([n])) for n in range(20)]
    for position, n in enumerate(order):
        earlier = order[:position]
        expected = None if n in earlier else (bytes([n]), n > max(earlier, default=-1))
        assert robot.open_datagram(sent[n]) == expected


def test_a_datagram_that_is_altered_reflected_or_from_another_connection_is_dropped():
    robot, teacher = ends()
    datagram = teacher.seal_datagram(b"go")
    for n in range(len(datagram)):
        altered = datagram[:n] + bytes([datagram[n] ^ 1]) + datagram[n + 1 :]
        assert robot.open_datagram(altered) is robot.open_datagram(datagram[:n]) is None
    assert teacher.open_datagram(datagram) is ends()[0].open_datagram(datagram) is None


def test_another_version_is_named():
    with pytest.raises(signing.VersionError, match="version 9"):
        signing.check_hello(signing.HELLO.pack(signing.MAGIC, 9, bytes(16)))


def test_the_key_is_made_once_for_its_owner_only(tmp_path):
    path = tmp_path / "new" / "pair.key"
    assert ensure_key(path) == ensure_key(path) != ensure_key(tmp_path / "other.key")
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text(f"\ufeff{KEY.hex().upper()}\r\n")
    assert read_key(path) == KEY
    path.write_text("hunter2")
    with pytest.raises(ValueError, match="not a pairing key"):
        ensure_key(path)


def test_addresses():
    assert [*map(parse_address, ["Rover", " rover:1 ", "[::1]:0"])] == [
        ("rover", 7460),
        ("rover", 1),
        ("::1", 0),
    ]
    for text in ["", "rover:port", "rover:99999", "http://rover"]:
        with pytest.raises(ValueError, match="HOST:PORT"):
            parse_address(text)
