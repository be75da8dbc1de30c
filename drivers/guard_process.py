"""The guard's own process: it writes the stop bytes when its parent goes quiet or dies.

Run as a script with the standard library alone. Each datagram from the parent is a sign of life:
BEAT alone, SHARE with the stop bytes and the connection's descriptor (or none), or QUIT.
"""

import os
import signal
import socket
import sys
import time

BEAT, SHARE, QUIT = b"b", b"s", b"q"
PATIENCE = 0.2  # s without a sign of life
POLL = 0.02  # s, also the gap between stops, which are repeated as datagrams get lost
STOPS_WHEN_FROZEN, STOPS_WHEN_DEAD = 50, 5


def watch(parent: socket.socket, parent_id: int) -> None:
    connection: list[int] = []
    stop = b""
    heard, stops = time.monotonic(), 0

    def send_stop() -> None:
        for descriptor in connection:
            try:  # noqa: SIM105 (contextlib would slow the start)
                os.write(descriptor, stop)
            except OSError:
                pass

    parent.settimeout(POLL)
    while True:
        try:
            message, descriptors, _, _ = socket.recv_fds(parent, 4096, 1)
        except OSError:
            if os.getppid() != parent_id:
                break
            if time.monotonic() - heard >= PATIENCE and stops < STOPS_WHEN_FROZEN:
                send_stop()
                stops += 1
            continue
        heard, stops = time.monotonic(), 0
        if message == QUIT:
            return
        if message.startswith(SHARE):
            for descriptor in connection:
                os.close(descriptor)
            connection, stop = descriptors, message[1:]
    for _ in range(STOPS_WHEN_DEAD):
        send_stop()
        time.sleep(POLL)


if __name__ == "__main__":
    # Whatever ends the parent, such as systemd signalling its whole cgroup, must not end us first.
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGABRT"):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    channel = socket.socket(fileno=0)
    channel.send(BEAT)
    watch(channel, int(sys.argv[1]))
