"""A browser, the command line and small notebooks, for the tests of reports and widgets."""

import contextlib
import html
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright
from support.folders import AGENTLAB

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextlib.contextmanager
def browser_page(width=1200, height=900):
    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(180_000)
        yield page
        browser.close()


def check_page(page, file):
    """Hold a page to what every report promises, at the width of a phone, with all expanded."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: requests.append(message.text))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(file.resolve().as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [file.resolve().as_uri()]
    # The one script that may be there is ours, which sorts and filters.
    scripts = page.locator("script").all_text_contents()
    assert len(scripts) <= 1
    assert all(script.startswith("// Sorts and filters") for script in scripts)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375, file
    images = page.evaluate("[...document.images].map(i => [i.alt, i.naturalWidth])")
    assert all(len(alt) > 25 and width for alt, width in images), images
    page.set_viewport_size({"width": 700, "height": 900})
    page.emulate_media(media="print")
    cut_off = "[...document.images].some(i => i.getBoundingClientRect().right > 700)"
    assert not page.evaluate(cut_off)
    page.emulate_media(media="screen")
    return len(images)


def agentlab(*words, code=0, **options):
    done = subprocess.run([*AGENTLAB, *map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == code, done.stderr
    return done


def text_of(markup):
    """What a reader sees of a file, a section or markup."""
    if isinstance(markup, Path):
        markup = markup.read_text()
    markup = markup if isinstance(markup, str) else markup.html()
    markup = re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(markup).split())


def notebook(path, parameters, *code):
    """Write a notebook that names a kernel which is not installed."""
    cells = [nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})]
    cells += map(nbformat.v4.new_code_cell, code)
    kernel = {"name": "their-conda-env", "display_name": "Theirs", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
