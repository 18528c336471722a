import asyncio
import io
from email.utils import parsedate_to_datetime

import aiohttp
import pytest
from PIL import Image
from telegram import Bot, ForceReply, InputMediaDocument, InputMediaPhoto, LinkPreviewOptions
from telegram import InlineKeyboardButton as Key
from telegram import InlineKeyboardMarkup as Keyboard
from telegram.error import BadRequest, ChatMigrated, Conflict, Forbidden, NetworkError, RetryAfter, TimedOut
from telegram.request import HTTPXRequest

from gatebot.demo.botapi import Attachment, BotApiServer, Button, Person
from tests.support.faults import Faults
from tests.support.telegram import StagedTelegram

TOKEN = "4242:local-token"
OWNER = Person(1001, "Owner")
STRANGER = Person(2002, "Stranger")
GROUP, SUPERGROUP = -500, -1000000000500
KEYS = Keyboard([[Key("✅ Approve", callback_data="yes", style="success")]])


class Clock:
    now = 1_800_000_000

    def __call__(self):
        return self.now


@pytest.fixture
def tg():
    tg = StagedTelegram(TOKEN, Clock())
    tg.open_chat(OWNER)
    return tg


@pytest.fixture
def faults():
    return Faults()


@pytest.fixture
async def server(tg, faults):
    server = BotApiServer(tg, middlewares=[faults.middleware])
    await server.start()
    yield server
    await server.stop()


@pytest.fixture
async def bot(server):
    # Plain HTTP only, so the slow loading of certificates can be left out.
    request = HTTPXRequest(httpx_kwargs={"trust_env": False, "verify": False})
    urls = {"base_url": f"{server.url}/bot", "base_file_url": f"{server.url}/file/bot"}
    async with Bot(TOKEN, request=request, get_updates_request=request, **urls) as bot:
        yield bot


@pytest.fixture
async def card(tg, bot):
    await bot.send_message(OWNER.id, "<b>Card</b>", parse_mode="HTML", reply_markup=KEYS)
    return tg.messages(OWNER.id)[-1]


def png(width=40, height=30):
    out = io.BytesIO()
    Image.new("1", (width, height)).save(out, "PNG")
    return out.getvalue()


def refused(words, kind=BadRequest):
    return pytest.raises(kind, match=f"(?i){words}")


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.005)


async def waiting_poll(tg, bot):
    polls = tg.calls["getUpdates"]
    task = asyncio.create_task(bot.get_updates(timeout=50))
    await until(lambda: tg.calls["getUpdates"] > polls)
    return task


async def heard(bot):
    return [update.message.text for update in await bot.get_updates()]


class TestUpdates:
    async def test_an_update_is_repeated_until_an_offset_confirms_it(self, tg, bot):
        tg.say(OWNER, "one")
        tg.say(OWNER, "two")
        (first,) = await bot.get_updates(limit=1)
        tg.clock.now += 1
        assert await heard(bot) == ["one", "two"]
        await bot.get_updates(first.update_id + 1)
        assert await heard(bot) == ["two"]
        assert (len(tg.pending_updates), len(tg.delivered_updates)) == (1, 2)

    async def test_a_negative_offset_keeps_only_the_newest(self, tg, bot):
        tg.say(OWNER, "old")
        tg.say(OWNER, "new")
        await bot.get_updates(-1)
        assert await heard(bot) == ["new"]

    async def test_an_old_high_offset_is_ignored_after_ids_restart(self, tg, bot):
        tg.say(OWNER, "before")
        offset = (await bot.get_updates())[0].update_id + 1
        await bot.get_updates(offset)
        tg.renumber_updates(5)
        tg.say(OWNER, "after")
        assert [update.update_id for update in await bot.get_updates(offset)] == [5]

    async def test_a_tap_lives_150_seconds_and_a_message_a_day(self, tg, bot, card):
        tg.tap(OWNER, card, "Approve")
        tg.say(OWNER, "typed")
        tg.clock.now += 150
        assert len(await bot.get_updates()) == 2
        tg.clock.now += 1
        assert await heard(bot) == ["typed"]
        tg.clock.now += 86_400
        assert await heard(bot) == []

    async def test_allowed_updates_stick_until_changed(self, tg, bot):
        await bot.get_updates(allowed_updates=["callback_query"])
        await bot.get_updates()
        tg.say(OWNER, "discarded")
        await bot.get_updates(allowed_updates=["no_such_kind"])
        tg.say(OWNER, "kept")
        assert await heard(bot) == ["kept"]

    async def test_a_second_poller_ends_the_first_and_is_woken_by_an_update(self, tg, bot):
        older = await waiting_poll(tg, bot)
        newer = await waiting_poll(tg, bot)
        with refused("other getUpdates", Conflict):
            await older
        tg.say(OWNER, "hello")
        assert (await newer)[0].message.text == "hello"

    async def test_a_webhook_shuts_out_polling(self, tg, bot):
        poll = await waiting_poll(tg, bot)
        tg.webhook_url = "https://example.com/hook"
        with refused("setWebhook", Conflict):
            await poll
        with refused("webhook is active", Conflict):
            await bot.get_updates()
        assert (await bot.get_webhook_info()).url == tg.webhook_url

    async def test_a_replayed_update_gets_a_new_id(self, tg, bot):
        tg.say(OWNER, "again")
        tg.push_update(tg.delivered_updates[0])
        first, second = await bot.get_updates()
        assert (second.update_id, second.message) == (first.update_id + 1, first.message)

    async def test_an_edit_is_a_new_update_and_leaves_the_first_alone(self, tg, bot):
        tg.edit(tg.say(OWNER, "first"), "/second")
        said, edited = await bot.get_updates()
        assert (said.message.text, edited.edited_message.id) == ("first", said.message.id)
        assert edited.edited_message.entities[0].type == "bot_command"


class TestTaps:
    async def test_a_tap_is_answered_once(self, tg, bot, card):
        tap = tg.tap(OWNER, card, "Approve")
        query = (await bot.get_updates())[0].callback_query
        assert (query.data, query.from_user.id, query.message.text) == ("yes", OWNER.id, "Card")
        with refused("message_too_long"):
            await query.answer("x" * 201)
        await query.answer("Done", show_alert=True)
        assert (tap.answered, tap.answer, tap.alert) == (True, "Done", True)
        with refused("query is too old"):
            await query.answer()

    async def test_a_late_tap_cannot_be_answered(self, tg, bot, card):
        tap = tg.tap(OWNER, card, "Approve")
        tg.clock.now += 16
        with refused("query is too old"):
            await bot.answer_callback_query(tap.id)

    async def test_a_tap_on_a_deleted_card_is_inaccessible(self, tg, bot, card):
        tg.delete(card)
        tg.tap_data(STRANGER, card, "forged")
        query = (await bot.get_updates())[0].callback_query
        assert (query.data, query.message.is_accessible, tg.messages(OWNER.id)) == ("forged", False, [])

    async def test_a_missing_button_cannot_be_tapped(self, tg, card):
        with pytest.raises(LookupError, match="Approve"):
            tg.tap(OWNER, card, "Undo")


class TestText:
    async def test_a_message_is_stored_parsed_cleaned_and_trimmed(self, tg, bot):
        html = " \n😀\r<b>a\tb</b> /go <code><i>/no</i> </code>\n"
        quiet = {"link_preview_options": LinkPreviewOptions(is_disabled=True), "disable_notification": True}
        sent = await bot.send_message(OWNER.id, html, parse_mode="HTML", reply_markup=KEYS, **quiet)
        assert sent.text == "😀a b /go /no"
        found = [(entity.type, text) for entity, text in sent.parse_entities().items()]
        assert found == [("bold", "a b"), ("bot_command", "/go"), ("code", "/no")]
        (stored,) = tg.messages(OWNER.id)
        assert (stored.silent, stored.link_preview, tg.html_sent) == (True, False, [html])
        assert stored.buttons == [[Button("✅ Approve", "yes", "success")]]

    @pytest.mark.parametrize(
        ("text", "reason"),
        [
            ("", "message text is empty"),
            ("<b> </b>\n", "text must be non-empty"),
            ("a < b", "can't parse entities: unsupported start tag"),
            ("😀" * 2048 + "x", "message is too long"),
            ("<b></b>" * 5000 + "x", "text is too long"),
            (f'<a href="example.com/{"x" * 2000}">x</a>' * 5, "entities_too_long"),
        ],
        ids=lambda value: value[:12],
    )
    async def test_bad_text_is_refused(self, tg, bot, text, reason):
        with refused(reason):
            await bot.send_message(OWNER.id, text, parse_mode="HTML")
        assert tg.messages(OWNER.id) == tg.html_sent == []

    async def test_length_is_counted_after_parsing(self, bot):
        assert len((await bot.send_message(OWNER.id, "&amp;" * 4096, parse_mode="HTML")).text) == 4096

    async def test_entities_past_a_hundred_are_lost_and_recorded(self, tg, bot):
        sent = await bot.send_message(OWNER.id, "<b>x</b> " * 101, parse_mode="HTML")
        assert (len(sent.entities), len(tg.violations)) == (100, 1)

    @pytest.mark.parametrize(
        ("key", "reason"),
        [
            (Key("x", callback_data="é" * 33), "button_data_invalid"),
            (Key("x", callback_data=""), "text buttons are unallowed"),
            (Key("x", callback_data="x", style="loud"), "invalid button style"),
        ],
    )
    async def test_bad_buttons_are_refused(self, bot, key, reason):
        with refused(reason):
            await bot.send_message(OWNER.id, "x", reply_markup=Keyboard([[key]]))

    async def test_a_reply_needs_its_target_unless_told_otherwise(self, bot):
        with refused("message to be replied not found"):
            await bot.send_message(OWNER.id, "x", reply_to_message_id=9)
        sent = await bot.send_message(
            OWNER.id, "123", reply_to_message_id=9, allow_sending_without_reply=True
        )
        assert (sent.text, sent.reply_to_message) == ("123", None)


class TestEdits:
    async def test_an_edit_without_markup_removes_the_buttons(self, bot, card):
        await bot.edit_message_text("Approved", OWNER.id, card.id)
        assert (card.text, card.buttons, card.edits) == ("Approved", [], 1)
        await bot.edit_message_reply_markup(OWNER.id, card.id, reply_markup=KEYS)
        assert (card.text, len(card.buttons), card.edits) == ("Approved", 1, 2)

    async def test_no_change_is_judged_on_the_parsed_text(self, bot, card):
        with refused("not modified"):
            await bot.edit_message_text(
                "<strong>Card</strong> ", OWNER.id, card.id, parse_mode="HTML", reply_markup=KEYS
            )

    async def test_prompts_files_and_missing_messages_cannot_be_edited(self, bot):
        prompt = await bot.send_message(OWNER.id, "What?", reply_markup=ForceReply())
        document = await bot.send_document(OWNER.id, b"x", filename="a.txt")
        for message_id, reason in [
            (prompt.id, "can't be edited"),
            (document.id, "no text"),
            (99, "not found"),
        ]:
            with refused(reason):
                await bot.edit_message_text("new", OWNER.id, message_id)

    async def test_deleting_works_for_48_hours(self, tg, bot, card):
        tg.clock.now += 48 * 3600 + 1
        await (await bot.send_message(OWNER.id, "recent")).delete()
        with refused("can't be deleted"):
            await bot.delete_message(OWNER.id, card.id)
        assert tg.messages(OWNER.id) == [card]


class TestFiles:
    async def test_uploads_keep_their_kind_name_and_bytes(self, tg, bot):
        await bot.send_photo(OWNER.id, png(), filename="a.png", caption="<i>An ad</i>", parse_mode="HTML")
        await bot.send_video(OWNER.id, b"film", filename="a.mp4")
        await bot.send_document(OWNER.id, b"words", filename='é "b".txt')
        assert [(message.text, message.attachment) for message in tg.messages(OWNER.id)] == [
            ("An ad", Attachment("photo", "a.png", png())),
            ("", Attachment("video", "a.mp4", b"film")),
            ("", Attachment("document", 'é "b".txt', b"words")),
        ]

    @pytest.mark.parametrize(
        ("make", "name", "reason"),
        [
            (bytes, "a.png", "file must be non-empty"),
            (lambda: png()[:45], "a.png", "image_process_failed"),
            (lambda: png(210, 10), "a.png", "photo_invalid_dimensions"),
            (lambda: png(9000, 1001), "a.png", "photo_invalid_dimensions"),
            (lambda: bytes(10 * 2**20 + 1), "a.png", "too big for a photo"),
            (png, "a.svg", "unsupported extension"),
        ],
    )
    async def test_bad_photos_are_refused(self, bot, make, name, reason):
        with refused(reason):
            await bot.send_photo(OWNER.id, make(), filename=name)

    async def test_a_long_caption_and_an_oversize_file_are_refused(self, bot):
        with refused("caption is too long"):
            await bot.send_document(OWNER.id, b"x", caption="x" * 1025)
        with refused("request entity too large", NetworkError):
            await bot.send_document(OWNER.id, bytes(50_000_001), read_timeout=60)

    async def test_an_album_is_grouped_and_loses_its_buttons(self, tg, bot):
        photos = [InputMediaPhoto(png(), filename=name) for name in ("a.png", "b.png")]
        await bot.send_media_group(OWNER.id, photos, api_kwargs={"reply_markup": KEYS})
        first, second = tg.messages(OWNER.id)
        assert first.album == second.album is not None
        assert (first.buttons, second.attachment.name, len(tg.violations)) == ([], "b.png", 1)

    async def test_a_bad_album_sends_nothing(self, tg, bot):
        good = InputMediaPhoto(png(), filename="a.png")
        for media, reason in [
            ([good, InputMediaPhoto(b"junk", filename="b.png")], "message #2 .*image_process_failed"),
            ([good, InputMediaDocument(b"x")], "can't be mixed"),
            ([good] * 11, "too many messages"),
        ]:
            with refused(reason):
                await bot.send_media_group(OWNER.id, media)
        assert tg.messages(OWNER.id) == []

    @pytest.mark.parametrize("kind", ["photo", "video", "document", "voice", "sticker"])
    async def test_what_a_person_attaches_can_be_downloaded(self, tg, bot, kind):
        tg.say(OWNER, "look", attach=Attachment(kind, "a b.bin", b"content"))
        message = (await bot.get_updates())[0].message
        file = await (message.photo[-1] if kind == "photo" else message[kind]).get_file()
        assert (message.caption, await file.download_as_bytearray()) == ("look", b"content")

    async def test_a_file_over_20_mib_cannot_be_downloaded(self, tg, bot):
        tg.say(OWNER, attach=Attachment("document", "big.bin", bytes(20 * 2**20 + 1)))
        with refused("file is too big"):
            await (await bot.get_updates())[0].message.document.get_file()


class TestChats:
    async def test_the_bot_cannot_write_first(self, tg, bot):
        with refused("chat not found"):
            await bot.send_chat_action(STRANGER.id, "typing")
        tg.create_group(GROUP, [STRANGER])
        with refused("can't initiate", Forbidden):
            await bot.send_message(STRANGER.id, "x")

    async def test_blocking_is_announced_and_stops_sends(self, tg, bot):
        tg.block(OWNER)
        with refused("blocked by the user", Forbidden):
            await bot.send_message(OWNER.id, "x")
        tg.unblock(OWNER)
        await bot.send_message(OWNER.id, "x")
        changes = [update.my_chat_member.new_chat_member.status for update in await bot.get_updates()]
        assert changes == ["kicked", "member"]

    async def test_a_kicked_bot_cannot_post(self, tg, bot):
        tg.create_group(SUPERGROUP, [OWNER])
        tg.kick_bot(OWNER, SUPERGROUP)
        with refused("kicked from the supergroup", Forbidden):
            await bot.send_message(SUPERGROUP, "x")

    async def test_privacy_mode_passes_only_what_is_addressed_to_the_bot(self, tg, bot):
        tg.create_group(GROUP, [OWNER])
        for text in ("loose", "/early", "/go@other_bot", "/go@gatebot_demo_bot"):
            tg.say(OWNER, text, chat_id=GROUP)
        await bot.send_message(GROUP, "card")
        tg.say(OWNER, "reply", chat_id=GROUP, reply_to=tg.messages(GROUP)[-1])
        tg.say(OWNER, "/late", chat_id=GROUP)
        assert await heard(bot) == ["/go@gatebot_demo_bot", "reply", "/late"]

    async def test_an_admin_bot_hears_anonymous_and_forwarded_text(self, tg, bot):
        tg.create_group(GROUP, [OWNER], bot_is_admin=True)
        tg.say(OWNER, "loose", chat_id=GROUP, anonymous=True, forwarded=True)
        message = (await bot.get_updates())[0].message
        assert (message.from_user.id, message.sender_chat.id) == (1087968824, GROUP)
        assert message.forward_origin

    async def test_replies_stay_within_a_topic(self, tg, bot):
        tg.create_group(SUPERGROUP, [OWNER], forum=True, bot_is_admin=True)
        await bot.send_message(SUPERGROUP, "card", message_thread_id=7)
        (card,) = tg.messages(SUPERGROUP)
        for thread_id, target in [(7, card), (8, card), (7, None)]:
            tg.say(OWNER, "x", chat_id=SUPERGROUP, thread_id=thread_id, reply_to=target)
        within, across, loose = (update.message for update in await bot.get_updates())
        assert (within.is_topic_message, within.reply_to_message.text) == (True, "card")
        assert (across.reply_to_message, bool(across.external_reply)) == (None, True)
        assert loose.reply_to_message.forum_topic_created
        tg.delete_topic(SUPERGROUP, 7)
        with refused("thread not found"):
            await bot.send_message(SUPERGROUP, "x", message_thread_id=7)

    async def test_a_plain_reply_thread_is_no_topic(self, tg, bot):
        tg.create_group(SUPERGROUP, [OWNER])
        card = await bot.send_message(SUPERGROUP, "card")
        tg.say(OWNER, "x", chat_id=SUPERGROUP, reply_to=tg.messages(SUPERGROUP)[0])
        reply = (await bot.get_updates())[0].message
        assert (reply.message_thread_id, reply.is_topic_message) == (card.id, None)
        with refused("thread not found"):
            await bot.send_message(SUPERGROUP, "x", message_thread_id=card.id)

    async def test_a_migrated_group_names_its_new_id(self, tg, bot):
        tg.create_group(GROUP, [OWNER])
        tg.migrate(GROUP, SUPERGROUP)
        with refused(str(SUPERGROUP), ChatMigrated):
            await bot.send_message(GROUP, "x")
        assert (await bot.get_updates())[0].message.migrate_to_chat_id == SUPERGROUP
        assert (await bot.send_message(SUPERGROUP, "x")).chat.type == "supergroup"


class TestServer:
    @pytest.mark.parametrize(
        ("path", "status", "description"),
        [
            ("/bot4242:wrong/getMe", 401, "Unauthorized"),
            ("/botnonsense/getMe", 401, "Unauthorized: invalid token specified"),
            (f"/bot{TOKEN}/sendDice", 404, "Not Found: method not found"),
            (f"/bot{TOKEN}/sendMessage?text=x", 400, "Bad Request: chat_id is empty"),
            ("/", 404, "Not Found"),
        ],
    )
    async def test_refusals_are_json_and_dated_by_the_clock(self, tg, server, path, status, description):
        async with aiohttp.request("GET", server.url + path) as response:
            assert await response.json() == {"ok": False, "error_code": status, "description": description}
        assert response.status == status
        assert parsedate_to_datetime(response.headers["Date"]).timestamp() == tg.clock.now

    async def test_stopping_ends_a_poll_and_keeps_the_state_for_a_restart(self, tg, server, bot):
        poll = await waiting_poll(tg, bot)
        await server.stop()
        with refused("restart", NetworkError):
            await poll
        tg.say(OWNER, "meanwhile")
        await server.start(server.port)
        assert await heard(bot) == ["meanwhile"]

    async def test_commands_are_checked_and_kept(self, tg, bot):
        await bot.set_my_commands([("help", "How it works")])
        with refused("bot_command_invalid"):
            await bot.set_my_commands([("Help!", "x")])
        assert tg.commands == [{"command": "help", "description": "How it works"}]


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
class TestFaults:
    @pytest.mark.parametrize(
        ("kind", "error", "delivered"),
        [
            ("429", RetryAfter, 0),
            ("502", NetworkError, 0),
            ("413", NetworkError, 0),
            ("refuse", NetworkError, 0),
            ("drop", NetworkError, 1),
        ],
    )
    async def test_a_scripted_fault_hits_its_method_once(self, tg, bot, faults, kind, error, delivered):
        faults.fail("sendMessage", kind)
        await bot.get_me()
        with pytest.raises(error):
            await bot.send_message(OWNER.id, "first")
        await bot.send_message(OWNER.id, "second")
        assert (len(tg.messages(OWNER.id)), faults.injected) == (delivered + 1, {kind: 1})

    @pytest.mark.parametrize(("kind", "seconds"), [("stall", 60), ("slow", 0.5)])
    async def test_a_send_that_times_out_can_still_arrive(self, tg, bot, faults, kind, seconds):
        faults.fail("*", kind, seconds=seconds)
        with pytest.raises(TimedOut):
            await bot.send_document(OWNER.id, b"late", read_timeout=0.1)
        await until(lambda: tg.messages(OWNER.id))

    async def test_chaos_lasts_until_cleared(self, bot, faults):
        faults.chaos(1, stall_seconds=0)
        await asyncio.gather(*(bot.get_me() for _ in range(20)), return_exceptions=True)
        faults.clear()
        await bot.get_me()
        assert (set(faults.injected), faults.injected.total()) == ({"429", "502", "stall", "drop"}, 20)


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
class TestLimitsAndRights:
    async def test_a_quick_repeat_of_a_poll_gets_one_update(self, tg, bot):
        for text in ("one", "two"):
            tg.say(OWNER, text)
        assert [await heard(bot), await heard(bot)] == [["one", "two"], ["one"]]

    async def test_a_repeat_within_three_seconds_is_made_to_wait(self, tg, bot):
        tg.updates.waits_on_repeats = True
        assert await heard(bot) == []
        tg.clock.now += 2
        poll = asyncio.create_task(heard(bot))
        await until(lambda: tg.calls["getUpdates"] == 2)
        tg.say(OWNER, "late")
        assert await poll == ["late"]

    async def test_sends_and_edits_share_a_groups_allowance(self, tg, bot):
        tg.create_group(GROUP, [OWNER])
        for _ in range(10):
            await (await bot.send_message(GROUP, "one")).edit_text("two")
        with pytest.raises(RetryAfter):
            await bot.send_message(GROUP, "three")
        tg.clock.now += 60
        await bot.send_message(GROUP, "three")

    async def test_a_right_can_be_missing_for_one_kind(self, tg, bot):
        tg.create_group(GROUP, [OWNER])
        tg.chats[GROUP].barred = {"photos"}
        await bot.send_document(GROUP, png())
        with refused("not enough rights to send photos"):
            await bot.send_photo(GROUP, png(), filename="ad.png")

    async def test_an_owner_can_quote_write_blocks_and_react(self, tg, bot, card):
        tg.updates.allow(["message", "message_reaction"])
        blocks = [{"type": "paragraph", "text": "Shorter"}]
        tg.say(OWNER, reply_to=card, quote="ard", blocks=blocks)
        tg.react(OWNER, card, "👍")
        said, reacted = await bot.get_updates()
        assert (said.message.text, said.message.api_kwargs["rich_message"]) == (None, {"blocks": blocks})
        assert (said.message.quote.text, said.message.quote.position) == ("ard", 1)
        assert reacted.message_reaction.new_reaction[0].emoji == "👍"


async def test_a_tap_on_a_forgotten_message_has_no_date_and_no_topic(tg, bot):
    tg.create_group(SUPERGROUP, [OWNER], forum=True)
    await bot.send_message(SUPERGROUP, "Card", reply_markup=KEYS, message_thread_id=7)
    card = tg.messages(SUPERGROUP)[-1]
    tg.forget(card)
    tg.tap(OWNER, card, "Approve")
    query = tg.pending_updates[-1]["callback_query"]
    assert query["message"].keys() == {"chat", "message_id", "date"}
    assert (query["message"]["date"], query["message"]["message_id"], query["data"]) == (0, card.id, "yes")
    assert (await bot.edit_message_text("Approved", SUPERGROUP, card.id)).message_thread_id == 7


@pytest.mark.parametrize("direction", [1, -1])
async def test_a_time_over_1098_days_away_is_refused(tg, bot, card, direction):
    def time_in(days):
        return f'<tg-time unix="{tg.now() + direction * days * 86400}" format="D">then</tg-time>'

    await bot.send_message(OWNER.id, time_in(1098), parse_mode="HTML")
    for refused in (
        bot.send_message(OWNER.id, time_in(1099), parse_mode="HTML"),
        bot.edit_message_text(time_in(1099), OWNER.id, card.id, parse_mode="HTML"),
        bot.send_photo(OWNER.id, png(), time_in(1099), parse_mode="HTML", filename="a.png"),
    ):
        with pytest.raises(BadRequest, match=r"(?i)entity_date_invalid"):
            await refused
    assert [message.text for message in tg.messages(OWNER.id)] == ["Card", "then"]


@pytest.mark.parametrize("kind", ["photo", "video", "document"])
async def test_a_file_carries_buttons_and_is_edited_by_its_caption(tg, bot, kind):
    send = getattr(bot, f"send_{kind}")
    await send(OWNER.id, png(), caption="<b>Card</b>", parse_mode="HTML", reply_markup=KEYS, filename="a.png")
    card = tg.messages(OWNER.id)[-1]
    tg.tap(OWNER, card, "Approve")
    assert tg.pending_updates[-1]["callback_query"]["message"]["caption"] == "Card"

    with pytest.raises(BadRequest, match="no text in the message"):
        await bot.edit_message_text("Approved", OWNER.id, card.id)
    with pytest.raises(BadRequest, match="caption is too long"):
        await bot.edit_message_caption(OWNER.id, card.id, caption="x" * 1025)
    await bot.edit_message_caption(OWNER.id, card.id, caption="x" * 1024, reply_markup=KEYS)
    with pytest.raises(BadRequest, match="not modified"):
        await bot.edit_message_caption(OWNER.id, card.id, caption="x" * 1024, reply_markup=KEYS)

    await bot.edit_message_reply_markup(OWNER.id, card.id, reply_markup=Keyboard([[Key("Undo", None, "u")]]))
    assert (card.text, card.buttons) == ("x" * 1024, [[Button("Undo", "u")]])
    await bot.edit_message_caption(OWNER.id, card.id, caption="Done")
    assert (card.text, card.buttons, card.attachment.kind) == ("Done", [], kind)


async def test_a_text_message_has_no_caption_to_edit(bot, card):
    with pytest.raises(BadRequest, match="no caption in the message"):
        await bot.edit_message_caption(OWNER.id, card.id, caption="Approved")


async def test_a_file_id_sends_the_file_again_as_the_same_kind_only(tg, bot):
    file_id = (await bot.send_photo(OWNER.id, png(), filename="a.png")).photo[-1].file_id
    await bot.send_photo(OWNER.id, file_id, "Again", reply_markup=KEYS)
    first, second = tg.messages(OWNER.id)
    assert (second.attachment, tg.files.uploads) == (first.attachment, 1)
    with pytest.raises(BadRequest, match=r"(?i)file of type photo as document"):
        await bot.send_document(OWNER.id, file_id)
