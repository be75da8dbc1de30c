"""Serves the page on loopback, to the holder of its token and nobody else."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler

from ...controller.link.signing import MAX_REQUEST
from ..teacher import Teacher
from .relay import Relay

PAGE = Path(__file__).with_name("page")
# Not from `mimetypes`: some Windows registries call scripts text/plain, which browsers refuse.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
LINK_TIMEOUT = 3.0  # seconds


def serve(robot: str, key: Path, browser: bool) -> None:
    """Run a console for `robot` until interrupted."""

    def connect() -> Teacher:
        return Teacher(robot, key, LINK_TIMEOUT)

    with connect() as teacher:  # a wrong key, version or firewall is named here, in one line
        teacher.pulse(ticks=0)
    token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        url = f"http://127.0.0.1:{port}/?token="
        print(f"The console for {robot} is at {url}{token}", flush=True)
        if browser:  # some browsers return only when closed
            threading.Thread(target=webbrowser.open, args=[url + ticket], daemon=True).start()
        app = make_app(connect, port, token, ticket)
        web.run_app(app, sock=listener, print=None, access_log=None)


def make_app(connect: Callable[[], Teacher], port: int, token: str, ticket: str) -> web.Application:
    """`ticket` buys the token once. A browser's command line gets it, as other users see that."""
    tickets = {ticket}
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    index = (PAGE / "index.html").read_text("utf-8").replace("{token}", token)
    files = {
        path.relative_to(PAGE).as_posix(): path for path in PAGE.rglob("*") if path.suffix in TYPES
    }
    pages: set[web.WebSocketResponse] = set()

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # The page's own files carry the token in their path. A cookie would not do: browsers
        # send it to every port of this host.
        offered = request.match_info.get("token") or request.query.get("token", "")
        host = request.headers.get("Host")
        if host in hosts and request.headers.get("Origin") in (None, f"http://{host}"):
            if offered.isascii() and secrets.compare_digest(offered, token):
                return await handler(request)
            if offered in tickets:
                tickets.clear()
                raise web.HTTPSeeOther(f"/?token={token}")
        raise web.HTTPForbidden(text="Open the whole address that Pacenote printed.")

    async def front(request: web.Request) -> web.Response:
        return web.Response(text=index, content_type="text/html", headers=HEADERS)

    async def file(request: web.Request) -> web.Response:
        path = files.get(request.match_info["name"])
        if path is None:
            raise web.HTTPNotFound
        return web.Response(
            body=path.read_bytes(), content_type=TYPES[path.suffix], headers=HEADERS
        )

    async def link(request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(compress=False, max_msg_size=MAX_REQUEST, timeout=1.0)
        await page.prepare(request)
        pages.add(page)
        try:
            await Relay(page, connect).run()
        finally:
            pages.discard(page)
        return page

    async def close_pages(app: web.Application) -> None:
        for page in list(pages):
            await page.close(code=WSCloseCode.GOING_AWAY)

    app = web.Application(middlewares=[guard])
    app.router.add_get("/", front)
    app.router.add_get("/{token}/link", link)
    app.router.add_get("/{token}/{name:.+}", file)
    app.on_shutdown.append(close_pages)
    return app
