import pytest

from tests.faults.machine import explore
from tests.faults.share import amount


@pytest.mark.usefixtures("crash_points")
@pytest.mark.parametrize("seed", range(amount(1, 6)))
def test_the_promises_hold_in_any_order_of_events(figures, seed):
    explore(figures, seed, runs=amount(8, 50))
