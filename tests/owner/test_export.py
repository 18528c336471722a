"""The export, from the chat and from the command line."""

import asyncio
import csv
import io
from datetime import date
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from gatebot.cli import main
from gatebot.core.amending import Edits
from gatebot.core.month import parse_month
from gatebot.core.packet import FIRST_WORKSPACE, Event
from gatebot.service.caps import all_budgets
from gatebot.store.records import Approval
from tests.owner.moves import moment
from tests.owner.use_cases import answer, approve, carry_out, use
from tests.support.world import OWNER, START, TOKEN

TOKYO = ZoneInfo("Asia/Tokyo")


def rows(data):
    assert data.startswith(
        b"\xef\xbb\xbfwhen,workspace,agent,title,who,amount,spent,currency,outcome,"
        b"packet_id,approval_id,who_id,also_by,also_by_id,edited,note\r\n"
    )
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


async def exported(world, month=""):
    await world.say(f"/export {month}".strip())
    return rows(world.last.attachment.data)


async def put(world, approvals):
    async with world.bot.service.begin() as unit:
        for approval in approvals:
            await unit.tx.approvals.put(approval)


async def test_amounts_less_those_released_agree_with_the_caps(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text(
        '[caps]\nUSD = { monthly = 9000 }\n[actions.pay]\ncommand = ["/bin/true"]\n'
    )
    await world.start()
    await approve(world, "undone", amount="1 USD")
    await answer(world, "undone", Event.UNDO)
    await approve(world, "cancelled", amount="2 USD", action="pay")
    await answer(world, "cancelled", Event.UNDO)
    await approve(world, "lapsed", amount="4 USD", deadline="2027-01-04T10:30:00Z")
    await world.live_through(3600)
    for name, amount in (("failed", "8 USD"), ("retried", "16 USD")):
        await approve(world, name, amount=amount)
        await carry_out(world, name, failed=True)
    await answer(world, "retried", Event.RETRY)
    await approve(world, "amended", Edits(amount=Decimal(32)), amount="200 USD")
    await carry_out(world, "amended", spent="30")
    await approve(world, "over", amount="64 USD")
    await carry_out(world, "over", spent="128.50")

    found = await exported(world, "2027-01")
    assert [(row["title"][9:], row["amount"], row["spent"], row["outcome"]) for row in found] == [
        ("undone", "1.00", "", "released: taken back"),
        ("cancelled", "2.00", "", "released: taken back"),
        ("lapsed", "4.00", "", "released: lapsed"),
        ("failed", "8.00", "", "failed"),
        ("retried", "16.00", "", "released: replaced by another try"),
        ("retried", "16.00", "", "not carried out yet"),
        ("amended", "32.00", "30.00", "done"),
        ("over", "64.00", "128.50", "done"),
    ]
    assert [row["packet_id"] for row in found if row["edited"] == "yes"] == ["amended"]
    counted = sum(
        max(Decimal(row["amount"]), Decimal(row["spent"] or 0))
        for row in found
        if not row["outcome"].startswith("released")
    )
    (budget,) = await use(world, all_budgets)
    assert counted == budget.limit - budget.left == Decimal("184.50")


async def test_text_stays_text_and_secrets_are_masked(world):
    titles = {
        'Café, "naïve"\n东京': 'Café, "naïve" 东京',
        "=1+1": "'=1+1",
        "\t+1": "'+1",
        "-1": "'-1",
        "@SUM(A1)": "'@SUM(A1)",
        "a;=1+1": "a;'=1+1",
        f"key {TOKEN}": "key [secret]",
    }
    await put(
        world,
        (
            Approval(one, FIRST_WORKSPACE, one, 1, START, title=one, agent=one, by=one, also_by=one, note=one)
            for one in titles
        ),
    )
    found = await exported(world)
    for column in ("title", "agent", "who", "packet_id", "approval_id", "also_by", "note"):
        assert [row[column] for row in found] == list(titles.values())
    assert {row["outcome"] for row in found} == {"not recorded"}


async def test_a_month_is_the_owners_and_may_be_long_or_empty(world):
    await world.start(timezone=TOKYO)
    first = moment("2026-12-01T00:00", TOKYO)
    times = [first - 1, *(first + n for n in range(10_000)), moment("2027-01-01T00:00", TOKYO)]
    await put(world, (Approval(str(at), FIRST_WORKSPACE, "p", 1, at, title=f"Post {at}") for at in times))
    found = await exported(world, "last month")
    assert (len(found), found[0]["when"]) == (10_000, "2026-12-01 00:00:00")
    assert world.last.text == "🧾 10,000 approvals in 2026-12"
    assert len(await exported(world, "2026")) == 10_001
    assert world.last.text == "🧾 10,001 approvals in 2026"
    await world.say("/export march")
    assert world.last.text == "Nothing was approved in 2026-03, so there is no file."
    await world.say("/export <soon>")
    assert "“<soon>” is not a month. Send /export 2027-01" in world.last.text


async def test_the_command_writes_the_same_file_running_or_stopped(world, tmp_path, monkeypatch):
    async def export(*arguments):
        def run():
            with pytest.raises(SystemExit) as ended:
                main(["export", *map(str, arguments)])
            return ended.value.code

        return await asyncio.to_thread(run)

    monkeypatch.setenv("GATEBOT_HOME", str(world.home))
    monkeypatch.setenv("GATEBOT_TIMEZONE", "UTC")
    await approve(world, "ad", title="Crème", amount="5 EUR", agent="ads")
    (row,) = await exported(world)
    assert (
        ",".join(row.values())
        == "2027-01-04 10:00:00,workspace,ads,Crème,Owner,5.00,,EUR,not carried out yet,"
        f"ad,{world.entries()[0]['id']},{OWNER.id},,,no,"
    )
    running, stopped = tmp_path / "running.csv", tmp_path / "stopped.csv"
    assert await export("--output", running) == 0
    await world.stop()
    assert await export("Jan", "2027", "--output", stopped) == 0
    assert "already exists" in await export("2026-01", "--output", stopped)
    assert running.read_bytes() == stopped.read_bytes() == world.last.attachment.data
    assert "write a month such as" in await export("2027-13")


@pytest.mark.parametrize("typed", ["2026-09", "2026/9", "09.2026", "Sept 2026", "2026 SEP", " september "])
def test_a_month_is_read_as_people_type_it(typed):
    assert str(parse_month(typed, date(2027, 1, 4))) == "2026-09"


@pytest.mark.parametrize("typed", ["27", "2027-13", "01/02", "2027-01-05", "ma", "0000-01", "-"])
def test_what_is_no_month_is_refused_with_an_example(typed):
    with pytest.raises(ValueError, match="such as 2027-01"):
        parse_month(typed, date(2027, 1, 4))
