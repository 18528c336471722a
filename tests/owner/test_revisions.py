"""What a card says of earlier ones."""

from itertools import takewhile

from gatebot.core.changes import MAX_LINES
from gatebot.core.times import DAY
from tests.owner.moves import drop_all, reply, saying

LONG = "one two three four five six seven eight nine ten {} eleven twelve thirteen fourteen a b c d e f"


def changes(card):
    lines = card.text.partition("What changed:\n")[2].split("\n")[:-1]
    return list(takewhile(lambda line: not line.startswith("📄"), lines))


async def test_a_revision_leads_with_the_request_and_what_changed(world):
    await world.drop("ad", summary="A spring ad", amount="150 USD", files={"copy.md": "Hello\nRed jars\nBye"})
    await world.modify("ad", "Cheaper, and blue")
    await reply(world, "ad", "Name the audience")
    card = await world.drop(
        "ad",
        summary="A spring ad",
        amount="90 USD",
        audience="Past buyers",
        files={"copy.md": "Hello\nBlue jars\nBye"},
    )

    assert card.text.split("\n")[:13] == [
        "🟡 Needs your answer · revision 2",
        "Title of ad",
        "✏️ You asked:",
        "Cheaper, and blue",
        "Name the audience",
        "🔀 What changed:",
        "amount: 150 USD → 90 USD",
        "audience: (none) → Past buyers",
        "copy.md:",
        "➖ Red jars",
        "➕ Blue jars",
        "The proposal:",
        "A spring ad",
    ]
    assert "<s>Red jars</s>" in card.html
    assert not card.silent
    assert world.cards("ad")[0].buttons == []


async def test_a_long_paragraph_shows_only_what_is_around_the_change(world):
    await world.drop("ad", files={"copy.md": LONG.format("red")})
    card = await world.drop("ad", files={"copy.md": LONG.format("blue")})
    assert changes(card) == [
        "copy.md:",
        "➖ …seven eight nine ten red eleven twelve thirteen fourteen…",
        "➕ …seven eight nine ten blue eleven twelve thirteen fourteen…",
    ]


async def test_files_that_have_no_diff_are_still_named(world):
    lines = "".join(f"{number}\n" for number in range(MAX_LINES + 1))
    folder = world.write("ad", files={"a.bin": b"\0a", "gone.txt": "x", "rows.csv": lines, "s.txt": "a\nb"})
    await world.settle()
    (folder / "gone.txt").unlink()
    card = await world.drop(
        "ad", files={"a.bin": b"\0b", "new.txt": "y", "rows.csv": lines + "1", "s.txt": "a\n\nb"}
    )

    assert sorted(changes(card)) == [
        "a.bin: replaced",
        "gone.txt: removed",
        "new.txt: added",
        "rows.csv: changed; too long to compare",
        "s.txt: spacing only",
    ]


async def test_a_change_to_a_files_caption_is_shown(world):
    await world.drop("ad", {"files": [{"path": "a.txt", "caption": "10% off"}]}, {"a.txt": "x"})
    card = await world.drop("ad", {"files": [{"path": "a.txt", "caption": "90% off"}]})
    assert "10% off → caption: 90% off" in changes(card)[0]


async def test_a_diff_too_long_for_the_card_goes_ahead_of_it(world):
    await world.drop("ad", files={"copy.md": "".join(f"old line {number}\n" for number in range(100))})
    card = await world.drop("ad", files={"copy.md": "".join(f"new line {number}\n" for number in range(100))})

    (whole,) = saying(world, "Changes in full")
    assert whole.text.count("➕ new line") == 100
    assert "(in full above)" in card.text


async def test_the_diff_is_against_what_the_owner_last_saw(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=1)
    for amount in ("10 USD", "500 USD", "501 USD"):
        await world.drop("ad", amount=amount)
    await world.tap(world.last, "Send the next")
    assert "amount: 10 USD → 501 USD" in world.card("ad").text


async def test_revisions_that_nobody_asked_for_ring_once_a_day(world):
    cards = [await world.drop("ad", summary=summary) for summary in "ab"]
    await world.live_through(DAY + 1, every=2 * DAY)
    cards += [await world.drop("ad", summary=summary) for summary in "cd"]
    assert [card.silent for card in cards] == [False, True, False, True]


async def test_a_revision_of_a_shelved_packet_recalls_why(world):
    await world.drop("ad", amount="500 USD")
    await world.say("shelve ad: too dear")
    card = await world.drop("ad", amount="499 USD")
    assert "You shelved an earlier revision:\ntoo dear" in card.text


async def test_a_new_plan_is_compared_with_the_approved_one(world):
    await world.drop("week-1", title="Plan", topic="plan", files={"plan.md": "Post daily"})
    await world.tap("week-1", "Approve")
    card = await world.drop("week-2", title="Plan", topic="plan", files={"plan.md": "Post weekly"})
    assert "Changed from the approved plan:\nplan.md:\n➖ Post daily\n➕ Post weekly" in card.text


async def test_a_plan_that_is_being_revised_is_not_shown_as_void(world):
    old = await world.drop("weekly", topic="plan", summary="Post daily")
    await world.tap(old, "Approve")
    await world.drop("weekly", topic="plan", summary="Post weekly")
    await world.say("/history")

    assert "this stands until you approve a newer plan" in old.text
    assert not saying(world, "void")


async def test_a_card_that_resembles_a_recent_one_says_what_became_of_it(world):
    await world.drop("sale-1", title="Sale of 4 January")
    await world.say("shelve sale-1: too soon")
    await world.drop("ad", files={"copy.md": "Buy candles"})
    await world.tap("ad", "Approve")
    await world.claim("ad")
    await world.done("ad")

    by_title = await world.drop("sale-2", title="Sale of 11 January")
    by_files = await world.drop("banner", files={"text.md": "Buy candles"})
    assert "Resembles sale-1, which was shelved by Owner: “too soon”" in by_title.text
    assert "Resembles ad, which was approved, and is done." in by_files.text


async def test_other_cards_and_old_ones_do_not_resemble(world):
    await drop_all(world, "ad", "post")
    await world.wait(31 * DAY)
    await world.drop("ad-2", title="Title of ad 2")
    assert world.cards("ad-2")
    assert not saying(world, "Resembles")


async def test_only_a_one_word_topic_or_agent_stands_outside_a_quote(world):
    plain = await world.drop("ad", topic="launch", agent="marketing")
    posing = await world.drop("post", topic="✅ Approved by Owner", agent="/help")

    assert plain.text == "🟡 Needs your answer · launch\nTitle of ad\nad · marketing"
    assert "<blockquote>topic: ✅ Approved by Owner\nagent: /help</blockquote>" in posing.html


async def test_an_open_card_says_when_the_one_it_resembles_is_answered(world):
    await world.drop("first", title="TypedVerb 200 jars")
    card = await world.drop("second", title="TypedVerb 400 jars")
    await world.tap("first", "Approve")
    assert "Resembles first, which is approved" in card.text


async def test_a_card_does_not_claim_the_fate_of_a_packet_that_has_become_something_else(world):
    await world.drop("first", title="Launch the spring ad", amount="1 USD")
    card = await world.drop("second", title="Launch the spring ad", amount="2 USD")
    await world.tap(await world.drop("first", title="Buy printer paper"), "Approve")
    assert "Resembles an earlier version of first." in card.text
    assert "approved" not in card.text
