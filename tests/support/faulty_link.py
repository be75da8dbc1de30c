"""A loopback relay in front of a robot that loses what it is told to."""

import select
import socket
import threading
from contextlib import suppress

from pacenote.controller.link.address import parse_address


class FaultyLink:
    """`down` cuts everything, `udp` false drops datagrams, `replies` false drops TCP replies."""

    def __init__(self, robot):
        self.robot = robot
        self.down, self.udp, self.replies = False, True, True
        while True:
            self._listener = socket.create_server(("127.0.0.1", 0))
            self._datagrams = socket.socket(type=socket.SOCK_DGRAM)
            with suppress(OSError):  # the port may be free for TCP only
                self._datagrams.bind(self._listener.getsockname())
                break
            self._listener.close()
            self._datagrams.close()
        self.address = "{}:{}".format(*self._listener.getsockname())
        self._peers, self._to_robot, self._teachers = {}, set(), {}
        self._open = True
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self):
        self._open = False
        self._thread.join()
        for each in (*self._peers, self._listener, self._datagrams):
            each.close()

    def _run(self):
        while self._open:
            while self.down and self._peers:
                self._hang_up(next(iter(self._peers)))
            sockets = [self._listener, self._datagrams, *self._peers]
            for ready in select.select(sockets, [], [], 0.02)[0]:
                with suppress(OSError):
                    if ready is self._listener:
                        self._accept()
                    elif ready is self._datagrams:
                        self._pass_datagram()
                    elif ready in self._peers:
                        self._pass_bytes(ready)

    def _accept(self):
        teacher, _ = self._listener.accept()
        try:
            robot = socket.create_connection(parse_address(self.robot))
        except OSError:
            return teacher.close()
        self._peers |= {teacher: robot, robot: teacher}
        self._to_robot.add(robot)

    def _pass_datagram(self):
        data, sender = self._datagrams.recvfrom(65536)
        robot, session = parse_address(self.robot), data[:8]
        if sender != robot:
            self._teachers[session] = sender
        if self.udp and not self.down:
            self._datagrams.sendto(data, self._teachers[session] if sender == robot else robot)

    def _pass_bytes(self, source):
        data = b""
        with suppress(OSError):
            data = source.recv(65536)
        if not data or self.down:
            self._hang_up(source)
        elif self.replies or source not in self._to_robot:
            self._peers[source].sendall(data)

    def _hang_up(self, one):
        other = self._peers.pop(one)
        del self._peers[other]
        one.close()
        other.close()
