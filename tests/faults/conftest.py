import time
from collections import Counter, defaultdict
from functools import cache

import httpx
import jinja2
import pytest

from tests.faults.crashes import intercept_effects

_FIGURES = "fault figures"


@pytest.fixture
def figures(request):
    """What a test counts here is summed for its file, and printed at the end of the run."""
    counts, began = Counter(), time.monotonic()
    yield counts
    subject = request.path.stem.removeprefix("test_").replace("_", " ")
    request.node.user_properties.append(
        (_FIGURES, (subject, {**counts, "seconds": time.monotonic() - began}))
    )


def pytest_terminal_summary(terminalreporter):
    totals = defaultdict(Counter)
    for report in terminalreporter.getreports(""):
        for name, value in report.user_properties:
            if name == _FIGURES and report.when == "teardown":
                totals[value[0]].update(value[1])
    if totals:
        terminalreporter.section(_FIGURES)
    for subject, counts in sorted(totals.items()):
        listed = ", ".join(f"{name} {count:,.0f}" for name, count in sorted(counts.items()))
        terminalreporter.line(f"{subject}: {listed}")


@pytest.fixture(autouse=True)
def quick_restarts(monkeypatch):
    """Compiling the templates and loading the certificates would be most of the time of each restart."""
    compile_template, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, source, *names):
        if source not in compiled:
            compiled[source] = compile_template(environment, source, *names)
        return compiled[source]

    monkeypatch.setattr(jinja2.Environment, "compile", compile_once)
    monkeypatch.setattr(httpx, "create_ssl_context", cache(httpx.create_ssl_context))


@pytest.fixture
def crash_points(monkeypatch):
    intercept_effects(monkeypatch)
