"""The console in a headless Chromium, for its tests and its benchmark. Needs Playwright."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..subcommand import serving

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)


@contextmanager
def headless_chromium() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright  # only the test extra has it

    if (path := find_chromium()) is None:
        raise FileNotFoundError("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        with closing(browser):
            yield browser


def running_console(robot: str, key: Path) -> AbstractContextManager[str]:
    """Run `pacenote teach`, and give its URL."""
    return serving("teach", robot, f"--key={key}", "--no-browser")


def open_console(page: "Page", url: str) -> None:
    """Load the page, wait for telemetry, and give scripts its store: `state`, `set`, `watch`."""
    page.goto(url)
    page.evaluate(
        """async () => {
            Object.assign(window, await import(new URL("store.js", document.baseURI)));
        }"""
    )
    page.wait_for_function("() => state.live && state.task")
