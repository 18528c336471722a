import pytest

from gatebot.jobs import digest


@pytest.fixture
def charts(monkeypatch):
    """What each digest asks to have drawn, by day of the month. Drawing is slow, and is tested apart."""
    asked = []

    async def note(days, cache):
        asked.append({day.day.day: day.answers for day in days})

    monkeypatch.setattr(digest, "draw_chart", note)
    return asked
