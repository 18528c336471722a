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
