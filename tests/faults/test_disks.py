"""A full disk, and a workspace that is read-only or gone."""

import random
from contextlib import ExitStack, contextmanager

import pytest

from tests.faults.crashes import Crashing
from tests.faults.cycle import Cycles, button
from tests.faults.disks import full, moved_away, read_only, small_disk, unmounted
from tests.faults.share import repeats
from tests.faults.stepped import said, serving
from tests.faults.witness import is_confirmed

needs_root = pytest.mark.root


@contextmanager
def on_small_disks(scene):
    with small_disk(scene.home), small_disk(scene.workspace):
        (scene.workspace / "packets").mkdir()
        yield scene


@pytest.fixture
async def cramped(stopped_world):
    with on_small_disks(stopped_world) as world:
        await world.start()
        yield world
        await world.stop()


async def a_while(world, seconds=20):
    await world.live_through(seconds, every=2)


def expect_one_alarm_and_an_all_clear(world):
    (alarm,), (all_clear,) = said(world, "has a problem"), said(world, "working again")
    assert alarm.id < all_clear.id
    assert not said(world, "Something other than me")


@needs_root
@pytest.mark.parametrize("place", ["home", "workspace"])
async def test_answers_given_on_a_full_disk_are_shown_only_once_there_is_room(cramped, place):
    world = cramped
    ad, post = await world.drop("ad"), await world.drop("post")
    with full(getattr(world, place)):
        tap = await world.tap(ad, "Approve")
        await world.say("shelve post")
        await a_while(world)

        assert tap.alert
        assert not is_confirmed(tap)
        assert not said(world, "Shelved")
        assert button(ad, "Approve")
        assert world.entries() == []
        assert [world.state(name) for name in ("ad", "post")] == ["waiting", "waiting"]
        assert said(world, "has a problem")
    await a_while(world)

    assert world.decisions() == ["approved", "shelved"]
    assert button(ad, "Undo")
    assert button(post, "Reopen")
    expect_one_alarm_and_an_all_clear(world)


@needs_root
async def test_the_owner_is_asked_to_tap_again_if_home_was_full_for_longer_than_a_tap_lasts(cramped):
    world = cramped
    card = await world.drop("ad")
    with full(world.home):
        await world.tap(card, "Approve")
        for _ in range(10):
            await world.wait(30)
    await world.wait(2)

    assert world.entries() == []
    assert said(world, "tap it again")
    await world.tap(card, "Approve")
    assert world.decisions() == ["approved"]


@needs_root
async def test_a_packet_filed_while_home_is_full_arrives_once_there_is_room(cramped):
    world = cramped
    with full(world.home):
        world.write("ad", files={"film.bin": bytes(100_000)})
        await a_while(world)
        assert world.cards("ad") == []
    await a_while(world)

    assert len(world.cards("ad")) == 1
    expect_one_alarm_and_an_all_clear(world)


@needs_root
async def test_what_was_about_to_be_sent_as_home_filled_up_is_sent_once(cramped):
    world = cramped
    world.faults.fail("sendMessage", "429", seconds=5)
    world.write("ad")
    await world.settle()
    await world.say("/pending")
    assert world.messages == []
    with full(world.home):
        await a_while(world)
    await a_while(world)

    texts = [message.text for message in world.messages]
    assert len(world.cards("ad")) == 1
    assert len(texts) == len(set(texts))


@needs_root
async def test_a_start_on_a_full_disk_gives_the_cause(running):
    with on_small_disks(running), full(running.home):
        assert await (await running.spawn()).wait() == 1
    assert "full" in running.output or "No space" in running.output


async def check_a_spoilt_workspace(world, spoil, is_readable=False):
    ad, post, plan = [await world.drop(name) for name in ("ad", "post", "plan")]
    await world.tap(plan, "Approve")
    with spoil(world.workspace):
        taps = [await world.tap(*move) for move in ((ad, "Approve"), (post, "Shelve"), (plan, "Undo"))]
        await a_while(world)

        assert all(tap.alert and not is_confirmed(tap) for tap in taps)
        assert [button(card, "Approve") is not None for card in (ad, post, plan)] == [True, True, False]
        assert said(world, "has a problem")
    # As whoever mends a disk may do.
    (world.workspace / "decisions.json").chmod(0o644)
    await a_while(world)

    # An approval needs to read the folder. No other answer needs the workspace at all.
    assert [tap.answer.startswith("Saved") for tap in taps] == [is_readable, True, True]
    assert [world.state(name) for name in ("post", "plan")] == ["shelved", "waiting"]
    assert button(post, "Reopen")
    expect_one_alarm_and_an_all_clear(world)
    if not is_readable:
        assert taps[0].answer.startswith("Nothing recorded")
        await world.tap(ad, "Approve")
    assert [world.decisions(name) for name in ("ad", "post", "plan")] == [
        ["approved"],
        ["shelved"],
        ["approved", "reopened"],
    ]


@needs_root
async def test_a_read_only_workspace_is_reported_and_waited_out(cramped):
    await check_a_spoilt_workspace(cramped, read_only, is_readable=True)


@pytest.mark.parametrize("spoil", [moved_away, unmounted])
async def test_a_missing_workspace_is_reported_and_withdraws_nothing(world, spoil):
    await check_a_spoilt_workspace(world, spoil)


class Filling(Crashing):
    """Where the bot would crash, a disk fills up instead, for three turns."""

    def __init__(self, root, place):
        super().__init__(root)
        self.place = getattr(self, place)
        self._spoilt = ExitStack()

    def strike(self, point):
        if self.plan:
            self.crashes.append((point, self.plan.pop(0)[1]))
            self._spoilt.enter_context(full(self.place))

    async def take_turn(self, **options):
        before = len(self.crashes)
        with self._spoilt:
            await super().take_turn(**options)
            for _ in range(3 * (len(self.crashes) - before)):
                self.now += 2
                await super().take_turn(**options)
        return True


@needs_root
@pytest.mark.usefixtures("crash_points")
@pytest.mark.parametrize("place", ["home", "workspace"])
async def test_a_disk_that_fills_at_any_moment_loses_and_doubles_nothing(tmp_path, figures, place):
    async def play(name, point=None):
        with on_small_disks(Filling(tmp_path / name, place)) as world:
            async with serving(world):
                cycles = Cycles(world)
                await world.take_turn()
                started = len(world.points)
                world.plan = [(point, False)] if point else []
                await cycles.play("spring")
                counts = await cycles.judge()
        assert not counts["doubled cards"], point
        figures.update(counts, **{"disks filled": len(world.crashes)})
        return [point for point in world.points[started:] if point.effect.startswith("bot")]

    for number, point in enumerate(random.Random(0).sample(await play("undisturbed"), repeats(1, 60))):
        await play(str(number), point)
