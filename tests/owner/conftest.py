import pytest

from gatebot.daemon import digester


@pytest.fixture
def charts(monkeypatch):
    """What each digest asks to have drawn, by day of the month. Drawing is slow, and is tested apart."""
    asked = []

    async def note(days, cache):
        asked.append({day.day.day: day.answers for day in days})

    monkeypatch.setattr(digester, "draw_chart", note)
    return asked
