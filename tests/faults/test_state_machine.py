import pytest

from tests.faults.machine import IN_CHARGE, explore
from tests.faults.share import amount, repeats
from tests.faults.team_machine import TeamPromises


@pytest.mark.usefixtures("crash_points")
@pytest.mark.parametrize("seed", range(repeats(1, 6)))
def test_the_promises_hold_in_any_order_of_events(figures, seed):
    explore(figures, seed, runs=amount(2, 50))


@pytest.mark.usefixtures("crash_points")
def test_they_hold_where_the_owner_pauses_amends_and_approves_for_a_while(figures):
    """Among all the moves, few runs get as far as these need."""
    explore(figures, 0, runs=repeats(2, 40), shrink=False, only=IN_CHARGE)


@pytest.mark.usefixtures("crash_points")
def test_no_approval_is_spent_unless_those_who_gave_it_were_entitled_to(figures):
    explore(figures, 0, runs=repeats(2, 100), shrink=False, model=TeamPromises)
