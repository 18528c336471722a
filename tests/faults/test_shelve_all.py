"""A crash during a "shelve all" that takes more than one transaction."""

import pytest

from gatebot.jobs import shelving
from tests.faults.crashes import Crashing
from tests.faults.cycle import button
from tests.faults.share import EVERY, IS_FULL
from tests.faults.stepped import said, serving
from tests.faults.witness import Witness
from tests.support.world import OWNER

pytestmark = pytest.mark.usefixtures("crash_points")

# Two more than the first batch, so that they take two transactions.
IDS = [f"idea-{number}" for number in range(27)]


async def shelve_all(world):
    """Returns the effects from the tap on."""
    world.options["cards_per_hour"] = 1000
    for packet_id in IDS:
        world.write(packet_id)
    witness = Witness(world.workspace)
    await world.until(lambda: all(map(world.cards, IDS)))
    world.tg.say(OWNER, "reject the rest")
    (question,) = await world.until(lambda: said(world, f"Shelve all {len(IDS)} open cards?"))
    before = len(world.points)
    for packet_id in IDS:
        witness.note(packet_id, 1, "shelved")
    for _ in range(2):
        world.tg.tap(OWNER, question, "Shelve")

    def is_over():
        witness.check_answers()
        return all(button(world.card(packet_id), "Reopen") for packet_id in IDS)

    await world.until(is_over)
    await world.until(lambda: f"Shelved {len(IDS)}" in question.text)
    assert sorted(entry["packet_id"] for entry in witness.entries()) == sorted(IDS)
    assert [len(world.cards(packet_id)) for packet_id in IDS] == [1] * len(IDS)
    witness.check_packets()
    world.check_chat()
    return world.points[before:]


@pytest.mark.parametrize("is_after", [False, True], ids=["before its commit", "after its commit"])
async def test_a_crash_in_the_second_batch_loses_and_doubles_nothing(tmp_path, monkeypatch, is_after):
    shelve_batch = shelving.shelve_batch

    async def shelve_and_crash(*arguments):
        await shelve_batch(*arguments)
        if not world.crashes:
            world.crash_in(1, is_after)

    monkeypatch.setattr(shelving, "shelve_batch", shelve_and_crash)
    async with serving(Crashing(tmp_path)) as world:
        await shelve_all(world)
    assert [point.effect for point, _ in world.crashes] == ["bot: commit"]


if IS_FULL:

    @pytest.mark.parametrize("is_after", [False, True])
    async def test_nor_does_one_at_any_other_point(tmp_path, figures, is_after):
        async with serving(Crashing(tmp_path / "undisturbed")) as world:
            points = await shelve_all(world)
        for number, point in enumerate(points[::EVERY]):
            async with serving(Crashing(tmp_path / str(number), [(point, is_after)])) as world:
                await shelve_all(world)
            assert world.crashes == [(point, is_after)]
            figures["crashes"] += 1
