from datetime import UTC

import pytest

from gatebot.core.times import DAY
from gatebot.telegram.wording import Wording
from tests.support.world import START


@pytest.mark.parametrize(("days", "is_live"), [(900, True), (-900, True), (1090, False), (-1090, False)])
def test_a_moment_too_far_off_for_telegram_is_plain_text(days, is_live):
    template = Wording(UTC, lambda: START)._environment.from_string("{{ moment | when }}")
    assert ("<tg-time" in template.render(moment=START + days * DAY)) is is_live


async def test_a_deadline_in_four_years_gets_its_card(world):
    card = await world.drop("lease", expires_utc="2031-01-04T10:00:00Z")
    assert "Answer by Sat 4 Jan 2031, 10:00\n" in card.html


@pytest.mark.parametrize(("hours", "shown"), [(13, '"t">23:00<'), (14, '"wdt">Tue 5 Jan, 00:00<')])
def test_only_a_moment_of_today_is_a_bare_time(hours, shown):
    template = Wording(UTC, lambda: START)._environment.from_string("{{ moment | when }}")
    assert shown in template.render(moment=START + hours * 3600)
