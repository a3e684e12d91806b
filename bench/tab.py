"""One tab of the page, and each piece of work that is timed in it."""

import gzip
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
from playwright.sync_api import Page

# By name. Each is in milliseconds, unless its name ends in a comma and a unit.
Figures = dict[str, float]

PATIENCE_MS = 600_000
# For the workers to start, as they would have by the time that a user had found a file.
WARM_UP_SECONDS = 1.0
GESTURES = 20

# Conditions, as JavaScript.
TREE = "has('[role=treeitem]')"
PICTURE = "isPainted()"
SETTLED = "has('main[aria-busy=false]')"
STATISTICS = "has('main[aria-busy=false] [data-stat=mean]')"
REDRAWN = "drawnAt > start"
TABLE_ROWS = "has('main [role=cell]')"


class Tab:
    def __init__(self, page: Page, url: str, site: Path) -> None:
        self.page, self.url, self.site = page, url, site
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))

    def timed(self, event: str, action: Callable[[], object], conditions: dict[str, str]) -> Figures:
        """From the `event` that `action` causes, to the first frame in which each condition holds."""
        self.page.evaluate("([event, tests]) => arm(event, tests)", [event, conditions])
        action()
        return dict(self.page.evaluate("stopwatch"))

    def drop(self, files: list[Path], link: str, conditions: dict[str, str]) -> Figures:
        """`link` is the view that the files open on."""
        awaited = "&".join(f"file={quote(file.name)}" for file in files if file.suffix != ".py")
        self.page.goto(f"{self.url}#{awaited}&{link}")
        picker = self.page.locator("input[webkitdirectory]" if files[0].is_dir() else "input[type=file]").first
        picker.wait_for(state="attached")
        time.sleep(WARM_UP_SECONDS)
        return self.timed("change", partial(picker.set_input_files, files), conditions)

    def follow(self, link: str, conditions: dict[str, str]) -> Figures:
        """Adds to the link, as a control would."""
        return self.timed("hashchange", lambda: self.page.evaluate("more => location.hash += more", link), conditions)

    def mean(self) -> float | None:
        shown = self.page.locator("main [data-stat=mean]")
        return float(shown.get_attribute("data-value") or "nan") if shown.count() else None


def at(path: str) -> str:
    return f"path={quote(path)}"


def look_at(path: str, tab: Tab, file: Path) -> Figures:
    return tab.drop([file], at(path), {"tree": TREE, "first picture": PICTURE, "done": STATISTICS})


def settle_at(path: str, tab: Tab, file: Path) -> Figures:
    """For any array, also one that has no mean or opens on a line."""
    return tab.drop([file], at(path), {"done": f"has('main .figures') && {SETTLED}"})


def open_on(link: str, tab: Tab, file: Path) -> Figures:
    return tab.drop([file], link, {"done": STATISTICS})


def first_picture(tab: Tab, file: Path) -> Figures:
    return tab.drop([file], at(""), {"done": PICTURE})


def tree(tab: Tab, file: Path) -> Figures:
    return tab.drop([file], at(""), {"done": "has('[role=treeitem][aria-level=\"2\"]')"})


def first_visit(tab: Tab, file: Path) -> Figures:
    fetched: set[str] = set()
    tab.page.context.on("request", lambda request: fetched.add(request.url.removeprefix(tab.url) or "index.html"))
    tab.page.add_init_script(f"addEventListener('DOMContentLoaded', () => run(0, {{done: {PICTURE!r}}}))")
    tab.page.goto(f"{tab.url}#src=samples/{file.name}&path=/attention/pattern")
    figures: Figures = tab.page.evaluate("stopwatch")
    viewer = [tab.site / name for name in fetched if not name.startswith("samples/")]
    return figures | {"viewer gzipped, kB": sum(len(gzip.compress(part.read_bytes())) for part in viewer) / 1000}


def redraws(tab: Tab, event: str, gesture: Callable[[int], object], until: str) -> Figures:
    tab.page.evaluate("watchTasks()")
    times = [tab.timed(event, partial(gesture, number), {"done": until})["done"] for number in range(GESTURES)]
    return {"done": float(np.percentile(times, 95)), "longest task": tab.page.evaluate("longestTask")}


def point_at_heatmap(tab: Tab, file: Path) -> tuple[float, float]:
    look_at("/w", tab, file)
    x, y = tab.page.evaluate("centreOf('main .picture canvas')")
    tab.page.mouse.move(x, y)
    return x, y


def zoom(tab: Tab, file: Path) -> Figures:
    point_at_heatmap(tab, file)
    return redraws(tab, "wheel", lambda _: tab.page.mouse.wheel(0, -100), REDRAWN)


def pan(tab: Tab, file: Path) -> Figures:
    x, y = point_at_heatmap(tab, file)
    tab.follow("&zoom=200:600,1000:3000", {"done": f"{REDRAWN} && {SETTLED}"})
    tab.page.mouse.down()
    return redraws(tab, "pointermove", lambda step: tab.page.mouse.move(x + 12 * (step + 1), y + 5 * step), REDRAWN)


def scrub(tab: Tab, file: Path) -> Figures:
    """Each step is timed until its slice is complete."""
    look_at("", tab, file)
    slider = tab.page.get_by_label("Slider for").first
    slider.focus()
    last = int(slider.get_attribute("max") or 1)

    def step(number: int) -> None:
        tab.page.keyboard.press("ArrowLeft" if number // last % 2 else "ArrowRight")

    return redraws(tab, "input", step, f"{REDRAWN} && {SETTLED}")


def slice_again(path: str, axis: int, tab: Tab, file: Path) -> Figures:
    """A slice that has not been shown, of an array that has been read once."""
    look_at(path, tab, file)
    return tab.follow(f"&slice={':,' * axis}300" if axis else "&slice=-3", {"done": f"{REDRAWN} && {SETTLED}"})


def switch_to(link: str, tab: Tab, file: Path) -> Figures:
    """From the grid of values."""
    tab.drop([file], f"{at('/w')}&view=values", {"done": f"has('main [role=gridcell]') && {SETTLED}"})
    view = link if link.startswith("view=") else f"view=heatmap&{link}"
    return tab.follow(f"&{view}", {"done": f"!has('main [role=gridcell]') && {SETTLED}"})


def export(path: str, extension: str, tab: Tab, file: Path) -> Figures:
    """Until the browser is handed the file. This includes fetching the worker that writes it."""
    tab.drop([file], at(path), {"done": f"{TREE} && {SETTLED}"})
    tab.page.get_by_role("button", name="Export", exact=True).click()
    choice = tab.page.locator("dialog button", has=tab.page.get_by_text(f".{extension}", exact=True))
    return tab.timed("click", choice.click, {"done": "!has('dialog[open]')"})


def overview(tab: Tab, file: Path) -> Figures:
    return tab.drop([file], f"{at('')}&view=overview", {"tree": TREE, "done": f"{TREE} && {SETTLED}"})


def compare(tab: Tab, before: Path, after: Path) -> Figures:
    return tab.drop([before, after], f"{at('')}&compare=1", {"done": f"{TREE} && {SETTLED}"})


def check(tab: Tab, file: Path) -> Figures:
    declaration = Path(f"{file}.py")
    link = f"{at('')}&schema={declaration.name}:Run"
    return tab.drop([file, declaration], link, {"done": f"{TREE} && {SETTLED}"})


def table(work: str, tab: Tab, file: Path) -> Figures:
    """From the drop, as Python's time includes its reading."""
    view = {"sort": "&sort=loss", "filter": f"&where=loss:{quote('>2.9')}"}.get(work, "")
    counted = "/\\d rows/.test(document.querySelector('main').innerText)"
    done = f"{TABLE_ROWS} && {counted if work == 'count' else SETTLED}"
    return tab.drop([file], at("") + view, {"first rows": TABLE_ROWS, "done": done})


def search(text: str, tab: Tab, file: Path) -> Figures:
    """The time to the tree, to each keystroke's matches by name, and to the end of the search in dtypes and shapes."""
    figures = tree(tab, file)
    tab.page.wait_for_function(SETTLED)
    tab.page.get_by_label("Search").first.focus()
    status = "document.querySelector('.finder [role=status]').innerText"
    stages = {"keystroke": f"{status} != ''", "done": f"{status}.includes('found')"}
    typed = [tab.timed("input", partial(tab.page.keyboard.press, key), stages) for key in text]
    slowest = {name: max(times[name] for times in typed) for name in stages}
    return figures | {"keystroke": slowest["keystroke"], "every header searched": slowest["done"]}
