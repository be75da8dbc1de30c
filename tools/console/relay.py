"""Joins one page to one session of the robot.

The relay makes no pulse of its own, so the robot moves only while the page is alive. It repeats no
request either: it tells the page that one was lost, and the page knows which are safe to resend.
"""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from aiohttp import WSMsgType, web

from ...controller.link import messages as m
from ...controller.link.signing import VersionError, WrongKeyError
from ..teacher import PATIENCE, STOP_COPIES, Teacher
from . import wire

SILENCE = 40  # unanswered pulses, about a second of them, after which the link counts as lost
RETRY = 0.3  # seconds between attempts to reach the robot
MAX_WAITING = 64  # requests


class Relay:
    def __init__(self, page: web.WebSocketResponse, connect: Callable[[], Teacher]) -> None:
        self._page = page
        self._connect = connect
        self._teacher: Teacher | None = None
        self._open = True
        self._unanswered = 0
        self._waiting: set[asyncio.Task[None]] = set()
        self._requests = ThreadPoolExecutor(1)  # one, so that the robot gets them in order
        self._listener = ThreadPoolExecutor(1)

    async def run(self) -> None:
        """Until the page goes; ending its session stops the robot if this page drove it."""
        linking = asyncio.create_task(self._stay_linked())
        try:
            async for frame in self._page:
                if frame.type is not WSMsgType.TEXT:
                    break
                try:
                    number, kind, fields = json.loads(frame.data)
                except (ValueError, TypeError, RecursionError):
                    break
                await self._forward(number, kind, fields)
        finally:
            self._open = False
            self._hang_up(self._teacher)
            await asyncio.gather(linking, *self._waiting)
            self._requests.shutdown()
            self._listener.shutdown()

    # From the page

    async def _forward(self, number: Any, kind: Any, fields: Any) -> None:
        try:
            message = wire.message_from_page(kind, fields)
        except ValueError as error:
            return await self._tell("reply", number=number, refused=str(error))
        teacher = self._teacher
        if isinstance(message, m.Pulse):
            if teacher:
                self._unanswered += 1
                teacher.send(message)
            return None
        if teacher and isinstance(message, m.Stop):  # at once, whatever requests are waiting
            for _ in range(STOP_COPIES):
                teacher.send(message)
        if teacher is None or len(self._waiting) >= MAX_WAITING:
            return await self._tell("reply", number=number, lost=True)
        answering = asyncio.create_task(self._answer(number, teacher, message))
        self._waiting.add(answering)
        return answering.add_done_callback(self._waiting.discard)

    async def _answer(self, number: Any, teacher: Teacher, message: object) -> None:
        loop = asyncio.get_running_loop()
        try:
            answer = await loop.run_in_executor(self._requests, _request, teacher, message)
        except ValueError as error:
            answer = {"refused": str(error)}
        except OSError:
            self._hang_up(teacher)
            answer = {"lost": True}
        await self._tell("reply", number=number, **answer)

    # From the robot

    async def _stay_linked(self) -> None:
        loop = asyncio.get_running_loop()
        while self._open:
            try:
                teacher = await loop.run_in_executor(self._listener, self._connect)
            except (OSError, ValueError) as error:
                state = {WrongKeyError: "key", VersionError: "version"}.get(type(error), "lost")
                await self._tell("link", state=state, reason=str(error))
                await asyncio.sleep(RETRY)
                continue
            self._teacher, self._unanswered = teacher, 0
            try:
                await self._pass_telemetry(teacher)
                reason = "the robot stopped answering"
            except ValueError as error:
                reason = f"the robot's telemetry cannot be read: {error}"
            finally:
                self._hang_up(teacher)
            await self._tell("link", state="lost", reason=reason)
            await asyncio.sleep(RETRY)

    async def _pass_telemetry(self, teacher: Teacher) -> None:
        loop = asyncio.get_running_loop()
        await self._tell("link", state="up", session=teacher.session)
        heard = blocked = False
        while self._open and self._teacher is teacher:
            if telemetry := await loop.run_in_executor(self._listener, teacher.watch, 0.1):
                if blocked:
                    await self._tell("link", state="up", session=teacher.session)
                heard, blocked, self._unanswered = True, False, 0
                await self._tell("telemetry", telemetry=wire.telemetry_for_page(telemetry))
            elif self._unanswered > SILENCE:
                if heard:
                    return  # a new session tells a dead link from a blocked port
                if not blocked:
                    blocked = True
                    await self._tell("link", state="udp", session=teacher.session)

    def _hang_up(self, teacher: Teacher | None) -> None:
        if teacher and teacher is self._teacher:
            self._teacher = None
            teacher.close()

    async def _tell(self, event: str, **fields: Any) -> None:
        with suppress(ConnectionError):  # the page has gone, as `run` is about to learn
            await self._page.send_str(wire.dumps({"event": event, **fields}))


def _request(teacher: Teacher, message: object) -> dict[str, Any]:
    # The page describes the robot every second; that is how a dead connection is found.
    timeout = None if isinstance(message, m.Describe) else PATIENCE
    began = time.perf_counter()
    reply = teacher.request(message, timeout)
    seconds = time.perf_counter() - began
    return {"reply": wire.reply_for_page(reply, teacher.robot.task), "seconds": seconds}
