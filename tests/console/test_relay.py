"""The server and the relay, with no browser."""

import asyncio
import json
import socket
import urllib.error
import urllib.request
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp.test_utils import TestClient, TestServer

from pacenote.tools.console.server import PAGE, make_app

UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}


@pytest.fixture
def parts(url):
    return f"http://{urlsplit(url).netloc}", url.partition("token=")[2]


def get(url, **headers):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = direct.open(urllib.request.Request(url, headers=headers), timeout=20)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read()


def test_without_the_token_or_from_elsewhere_there_is_nothing(url, parts):
    origin, token = parts
    assert urlsplit(url).hostname == "127.0.0.1"
    assert get(url)[0] == get(f"{origin}/{token}/main.js", Origin=origin)[0] == 200
    refusal = get(origin)
    assert refusal[0] == 403
    for path in ("/?token=", "/?token=%C3%A9", f"/?token={token[:-1]}", "/x/main.js", "/x/link"):
        assert get(origin + path) == refusal
    strangers = [{"Host": "evil.example"}, {"Origin": "http://evil.example"}, {"Origin": "null"}]
    for headers in [*strangers, {"Origin": "http://127.0.0.1:1"}]:
        assert get(url, **headers) == get(f"{origin}/{token}/main.js", **headers) == refusal
        assert get(f"{origin}/{token}/link", **UPGRADE, **headers) == refusal


def test_the_address_given_to_the_browser_works_once():
    async def visit_twice():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
            app = make_app(None, port, "secret", "ticket")
            server = TestServer(app, socket_factory=lambda *_: listener)
            async with TestClient(server) as client:
                return [await client.get("/?token=ticket") for _ in range(2)]

    first, second = asyncio.run(visit_twice())
    assert (first.status, first.url.query["token"], second.status) == (200, "secret", 403)


def test_only_the_files_of_the_page_are_served(parts):
    for name in ("../server.py", "%2e%2e/biome.json", "..%2fserver.py", "nothing.js"):
        assert get("{}/{}/".format(*parts) + name)[0] == 404


def test_the_page_names_no_other_host_and_never_parses_text_as_markup():
    text = "".join(path.read_text() for path in PAGE.rglob("*.*") if path.suffix != ".svg")
    for word in ("http://", "https://", "innerHTML", "outerHTML", "insertAdjacentHTML"):
        assert word not in text


@asynccontextmanager
async def page_socket(parts):
    async with (
        asyncio.timeout(20),
        aiohttp.ClientSession() as session,
        session.ws_connect("{}/{}/link".format(*parts)) as page,
    ):
        assert (await page.receive_json())["state"] == "up"
        yield page


def test_bad_messages_are_refused_and_the_link_goes_on(parts):
    async def talk():
        async with page_socket(parts) as page:
            for kind, fields, reason in [
                ("Launch", {}, "unknown message"),
                ("Pulse", {"tick": 1, "stops": 0, "action": [float("nan"), 0]}, "finite"),
                ("Explain", {"run": "x", "tick": 10**30}, "too large"),
                ("GetTicks", {"run": "x"}, "no run"),
            ]:
                await page.send_str(json.dumps([1, kind, fields]))
                assert reason in (await page.receive_json())["refused"]
            await page.send_json([2, "Describe", {}])
            assert (await page.receive_json())["reply"]["simulated"]

    asyncio.run(talk())


def test_a_stop_does_not_wait_behind_a_request(parts, link, teacher):
    async def talk():
        async with page_socket(parts) as page:
            stops = teacher.pulse().stops
            link.replies = False
            await page.send_json([1, "ListRuns", {}])
            await page.send_json([2, "Stop", {"serial": 1}])
            while teacher.pulse().stops == stops:
                await asyncio.sleep(0.01)
            link.replies = True

    asyncio.run(talk())
