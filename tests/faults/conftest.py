import time
from collections import Counter, defaultdict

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


@pytest.fixture
def crash_points(monkeypatch):
    intercept_effects(monkeypatch)
