"""Keeps a second process ready to stop the base, should this one be killed or frozen."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

from . import guard_process
from .guard_process import BEAT, QUIT, SHARE
from .wire import Handle

MIN_BEAT_GAP = 0.01  # s; a loop run flat out would otherwise fill the guard's queue
START_TIMEOUT = 10.0  # s
RESTART_GAP = 0.5  # s


class Guard:
    """It goes by the real clock, whatever clock the tick uses."""

    def __init__(self, stop: bytes) -> None:
        self._stop = stop
        self._beat = 0.0
        self._start()
        self._channel.settimeout(START_TIMEOUT)
        try:
            self._channel.recv(1)
        except OSError:
            self.close()
            raise OSError("the guard process, which stops the base, did not start") from None
        self._channel.setblocking(False)
        self.ready = True

    def watch(self, connection: Handle | None) -> None:
        """Give a sign of life, pass on the connection if it changed, and replace a dead guard."""
        now = time.monotonic()
        if connection is self._shared and now - self._beat < MIN_BEAT_GAP:
            return
        self._beat = now
        try:
            if not self.ready:
                self._channel.recv(1)
            if connection is self._shared:
                self._channel.send(BEAT)
            else:
                descriptors = [] if connection is None else [connection.fileno()]
                socket.send_fds(self._channel, [SHARE + self._stop], descriptors)
                self._shared = connection
            self.ready = True
        except OSError:
            if self.ready:
                self.process.kill()  # dead already, or so stuck that its queue is full
            self.ready = False
            if now - self._started > RESTART_GAP and self.process.poll() is not None:
                self._channel.close()
                with suppress(OSError):
                    self._start()

    def close(self) -> None:
        """Call once the base has been stopped."""
        try:
            self._channel.send(QUIT)
            self.process.wait(1.0)
        except (OSError, subprocess.TimeoutExpired):
            self.process.kill()
            self.process.wait()
        self._channel.close()

    def _start(self) -> None:
        self.ready = False
        self._shared: Handle | None = None
        self._started = time.monotonic()
        self._channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._channel.setblocking(False)
        with far_end:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", guard_process.__file__, str(os.getpid())],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # out of reach of signals to our process group
            )
