"""Chromium, with the built site on loopback."""

import shutil
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

import psutil
from playwright.sync_api import Error, ViewportSize, sync_playwright

from bench.process import Failed, Measure
from bench.tab import Figures, Tab

LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1", "--disable-background-networking"]
SAMPLING_SECONDS = 0.02


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        # A tab may be closed while it is still fetching.
        with suppress(ConnectionError):
            super().handle()


class Browser:
    def __init__(self, site: Path) -> None:
        self.site, self.stack = site, ExitStack()
        server = self.stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.stack.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}/"
        chromium = self.stack.enter_context(sync_playwright()).chromium
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        self.browser = chromium.launch(
            executable_path=program, channel=None if program else "chrome", args=LOOPBACK_ONLY
        )
        self.version = self.browser.version

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def measure(self, work: Callable[[Tab, Path], Figures], file: Path) -> Measure:
        """In a new tab with an empty cache. The memory is that of the process which holds the page and its workers."""
        with self.browser.new_context(viewport=ViewportSize(width=1440, height=900), bypass_csp=True) as context:
            tab = Tab(context.new_page(), self.url, self.site)
            peaks, finished = [0], threading.Event()
            watcher = threading.Thread(target=watch_memory, args=(peaks, finished))
            watcher.start()
            try:
                figures = work(tab, file)
                return Measure(figures["done"], max(peaks), tab.mean(), figures)
            except Error as error:
                raise Failed(str(error).splitlines()[0]) from error
            finally:
                finished.set()
                watcher.join()


def watch_memory(peaks: list[int], finished: threading.Event) -> None:
    renderers: list[psutil.Process] = []
    while True:
        with suppress(psutil.Error):
            # Seldom, since this takes far longer than reading a size does.
            if len(peaks) % 50 == 1 or not renderers:
                children = psutil.Process().children(recursive=True)
                renderers = [child for child in children if "--type=renderer" in " ".join(child.cmdline())]
            peaks.append(
                max((renderer.memory_info().rss for renderer in renderers if renderer.is_running()), default=0)
            )
        if finished.wait(SAMPLING_SECONDS):
            return
