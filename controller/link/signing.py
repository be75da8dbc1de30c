"""The handshake, and the signed framing of both transports. Bytes in, bytes out."""

import hmac
import secrets
import struct

MAGIC = b"PACENOTE"
VERSION = 1
TAG_SIZE = 16
SESSION_ID_SIZE = 8
REPLAY_WINDOW = 1024

MAX_REQUEST = 256 * 1024
MAX_REPLY = 64 * 1024 * 1024
MAX_DATAGRAM = 1400

HELLO = struct.Struct(">8sH16s")  # magic, version, nonce
LENGTH = struct.Struct(">I")
_DATAGRAM = struct.Struct(f">{SESSION_ID_SIZE}sQ")  # session, counter
_COUNTER = struct.Struct(">Q")


class LinkError(ConnectionError):
    """The other end cannot be reached, or cannot be trusted."""


class WrongKeyError(LinkError):
    pass


class VersionError(LinkError):
    pass


def make_hello() -> bytes:
    return HELLO.pack(MAGIC, VERSION, secrets.token_bytes(16))


def check_hello(hello: bytes) -> None:
    magic, version, _ = HELLO.unpack(hello)
    if magic != MAGIC:
        raise VersionError("the other end is not Pacenote")
    if version != VERSION:
        raise VersionError(
            f"the other end speaks link version {version} and this one speaks {VERSION}; "
            "install the same Pacenote on robot and laptop"
        )


def _tag(key: bytes, data: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")[:TAG_SIZE]


class Signer:
    """One end of one connection. Each direction of each transport has its own key and counter."""

    def __init__(
        self, key: bytes, robot_hello: bytes, teacher_hello: bytes, *, robot: bool
    ) -> None:
        def derive(label: str) -> bytes:
            return hmac.digest(key, robot_hello + teacher_hello + label.encode(), "sha256")

        mine, theirs = ("robot", "teacher") if robot else ("teacher", "robot")
        self.session = derive("session")[:SESSION_ID_SIZE]
        self.proof = derive(f"{mine} proof")[:TAG_SIZE]
        self._their_proof = derive(f"{theirs} proof")[:TAG_SIZE]
        self._tcp_out, self._tcp_in = derive(f"{mine} tcp"), derive(f"{theirs} tcp")
        self._udp_out, self._udp_in = derive(f"{mine} udp"), derive(f"{theirs} udp")
        self._frames_out = self._frames_in = self._datagrams_out = 0
        self._newest = 0
        self._seen = 1  # bit n: the datagram n before the newest has arrived

    def trusts(self, proof: bytes) -> bool:
        return hmac.compare_digest(proof, self._their_proof)

    def seal_frame(self, payload: bytes) -> bytes:
        self._frames_out += 1
        tag = _tag(self._tcp_out, _COUNTER.pack(self._frames_out) + payload)
        return LENGTH.pack(TAG_SIZE + len(payload)) + tag + payload

    def open_frame(self, body: bytes) -> bytes:
        """The payload of a frame, given all that follows its length."""
        self._frames_in += 1
        tag, payload = body[:TAG_SIZE], body[TAG_SIZE:]
        expected = _tag(self._tcp_in, _COUNTER.pack(self._frames_in) + payload)
        if not hmac.compare_digest(tag, expected):
            raise LinkError("a message had a wrong signature")
        return payload

    def seal_datagram(self, payload: bytes) -> bytes:
        self._datagrams_out += 1
        signed = _DATAGRAM.pack(self.session, self._datagrams_out) + payload
        return signed + _tag(self._udp_out, signed)

    def open_datagram(self, datagram: bytes) -> tuple[bytes, bool] | None:
        """The payload and whether it is the newest yet; None if it is forged or replayed."""
        signed, tag = datagram[:-TAG_SIZE], datagram[-TAG_SIZE:]
        if len(signed) < _DATAGRAM.size or not hmac.compare_digest(tag, _tag(self._udp_in, signed)):
            return None
        _, counter = _DATAGRAM.unpack_from(signed)
        behind = self._newest - counter
        if behind < 0:
            shifted = self._seen << min(-behind, REPLAY_WINDOW)
            self._newest, self._seen = counter, (shifted | 1) % (1 << REPLAY_WINDOW)
        elif behind >= REPLAY_WINDOW or self._seen >> behind & 1:
            return None
        else:
            self._seen |= 1 << behind
        return signed[_DATAGRAM.size :], behind < 0
