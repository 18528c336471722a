import html
import io
from urllib.parse import urlsplit

import aiohttp
import pytest
from PIL import Image
from playwright.async_api import expect
from telegram import Bot, ForceReply, InputMediaPhoto
from telegram import InlineKeyboardButton as Key
from telegram import InlineKeyboardMarkup as Keyboard
from telegram.request import HTTPXRequest

from gatebot.demo.botapi import BotApiServer, LocalTelegram, Person
from gatebot.demo.page import ChatPage
from tests.support.browser import phone

OWNER = Person(1001, "Owner")
STRANGER = Person(2002, "Stranger")
KEYS = Keyboard([[Key("Approve", callback_data="yes", style="success"), Key("Modify", callback_data="edit")]])
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture
def tg():
    tg = LocalTelegram("4242:local-token")
    tg.open_chat(OWNER)
    return tg


@pytest.fixture
async def bot(tg):
    server = BotApiServer(tg)
    await server.start()
    request = HTTPXRequest(httpx_kwargs={"trust_env": False, "verify": False})
    async with Bot(tg.token, f"{server.url}/bot", request=request, get_updates_request=request) as bot:
        yield bot
    await server.stop()


@pytest.fixture
def decisions(tmp_path):
    return tmp_path / "decisions.json"


@pytest.fixture
async def url(tg, decisions):
    page = ChatPage(tg, OWNER, decisions.read_text, "workspace/packets")
    await page.start()
    yield page.url
    await page.stop()


def origin(url):
    return f"http://{urlsplit(url).netloc}"


async def fetch(url, method="GET", **options):
    async with aiohttp.request(method, url, **options) as response:
        await response.read()
        return response


async def next_update(bot):
    (update,) = await bot.get_updates(timeout=10)
    await bot.get_updates(update.update_id + 1)
    return update


def png():
    out = io.BytesIO()
    Image.new("RGB", (40, 30)).save(out, "PNG")
    return out.getvalue()


@pytest.mark.parametrize("path", ["/", "/state", "/wrong/", "/wrong/state", "/é/static/main.js"])
async def test_nothing_is_served_without_the_secret(url, path):
    assert (await fetch(origin(url) + path)).status == 403


@pytest.mark.parametrize("headers", [{"Host": "other.invalid"}, {"Origin": "http://other.invalid"}])
async def test_another_site_cannot_read_the_chat(url, headers):
    assert (await fetch(url + "state")).status == 200
    assert (await fetch(url + "state", headers=headers)).status == 403


@pytest.mark.parametrize("headers", [{}, {"Origin": "null"}, {"Origin": "http://other.invalid"}])
async def test_another_site_cannot_speak_for_the_owner(tg, url, headers):
    response = await fetch(url + "say", "POST", json={"text": "approve"}, headers=headers)
    assert (response.status, tg.pending_updates) == (403, [])


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("say", "not json", 400),
        ("say", '{"text": ""}', 400),
        ("say", '{"text": "x", "reply_to": 9}', 404),
        ("attach?name=a.txt", "", 400),
        ("attach", "words", 400),
        ("try", '{"step": "spring-ad"}', 404),
        ("tap", '{"message": 9, "data": "yes"}', 404),
    ],
)
async def test_a_bad_request_reaches_no_bot(tg, url, path, body, status):
    response = await fetch(url + path, "POST", data=body, headers={"Origin": origin(url)})
    assert (response.status, tg.pending_updates) == (status, [])


async def test_only_the_static_files_are_served(url):
    assert "default-src 'none'" in (await fetch(url)).headers["Content-Security-Policy"]
    assert (await fetch(url + "static/..%2Fpage.py")).status == 404


async def test_the_state_holds_only_the_owners_chat_and_is_sent_when_it_changes(tg, url):
    tg.say(STRANGER, "theirs")
    version = (await (await fetch(url + "state")).json())["version"]
    assert (await fetch(f"{url}state?unless={version}")).status == 204
    tg.say(OWNER, "mine")
    state = await (await fetch(f"{url}state?unless={version}")).json()
    assert [message["text"] for message in state["messages"]] == ["mine"]


@pytest.mark.parametrize("name", ["page.html", "drawing.svg"])
async def test_an_attachment_is_only_ever_a_download(bot, url, name):
    sent = await bot.send_document(OWNER.id, MARKUP.encode(), filename=name)
    response = await fetch(f"{url}files/{sent.id}")
    assert (response.content_type, await response.text()) == ("application/octet-stream", MARKUP)
    assert (response.content_disposition.type, response.content_disposition.filename) == ("attachment", name)
    assert "sandbox" in response.headers["Content-Security-Policy"]
    assert response.headers["X-Content-Type-Options"] == "nosniff"


async def test_a_tap_that_the_bot_ignores_is_reported(tg, bot, url):
    tg.answer_window = 0
    card = await bot.send_message(OWNER.id, "Card", reply_markup=KEYS)
    tap = {"message": card.id, "data": "yes"}
    response = await fetch(url + "tap", "POST", json=tap, headers={"Origin": origin(url)})
    assert (await response.json())["answered"] is False


@pytest.mark.browser
async def test_the_owner_taps_replies_and_types(bot, url):
    await bot.set_my_commands([("pending", "What waits")])
    card = await bot.send_message(OWNER.id, "Card, see /help", reply_markup=KEYS)
    async with phone(url) as page:
        shown = page.locator(f'.message[data-id="{card.id}"]')
        for view, panel in (("Record", "#decisions"), ("Hints", "#hint"), ("Chat", "#chat")):
            await expect(page.locator(panel)).to_be_hidden()
            await page.get_by_role("button", name=view, exact=True).click()
            await expect(page.locator(panel)).to_be_visible()

        await shown.get_by_role("button", name="Modify").click()
        await (await next_update(bot)).callback_query.answer("Too late", show_alert=True)
        await expect(page.locator("#alert")).to_contain_text("Too late")
        await page.click("#alert-ok")

        prompt = await card.reply_text("What?", reply_markup=ForceReply(input_field_placeholder="The change"))
        await page.get_by_placeholder("The change").fill("Make it blue")
        await page.press("#text", "Enter")
        reply = (await next_update(bot)).message
        assert (reply.text, reply.reply_to_message.id) == ("Make it blue", prompt.id)
        await expect(page.locator(f'.message[data-id="{reply.id}"] .quoted')).to_contain_text("What?")

        await shown.get_by_text("/help").click()
        assert (await next_update(bot)).message.text == "/help"
        await page.click("#menu")
        await page.get_by_text("What waits").click()
        assert (await next_update(bot)).message.text == "/pending"

        await shown.get_by_text("Reply").click()
        await page.fill("#text", "A note")
        await page.click("#send")
        assert (await next_update(bot)).message.reply_to_message.id == card.id

        await shown.get_by_role("button", name="Approve").click()
        query = (await next_update(bot)).callback_query
        assert (query.data, query.from_user.id) == ("yes", OWNER.id)
        await query.answer("Recorded")
        await expect(page.locator("#toast")).to_have_text("Recorded")
        await query.edit_message_text("Approved")
        await prompt.delete()
        await expect(shown.locator("button")).to_have_count(0)
        await expect(shown).to_be_focused()
        await expect(page.locator(f'.message[data-id="{prompt.id}"]')).to_have_count(0)


@pytest.mark.browser
async def test_formatting_files_and_decisions_are_shown_and_text_stays_text(tg, bot, url, decisions):
    await bot.send_media_group(OWNER.id, [InputMediaPhoto(png(), filename="a.png")] * 2)
    await bot.send_document(OWNER.id, b"words", filename="<u>a.txt")
    quote = html.escape(MARKUP) + "\nmore" * 5
    tg.clock = lambda: 1_000_000_000
    text = '😀 <b>bold <i>both</i></b> <tg-time unix="1000000000" format="D">then</tg-time>\n'
    await bot.send_message(OWNER.id, f"{text}<blockquote expandable>{quote}</blockquote>", parse_mode="HTML")
    decisions.write_text('"old",\n' * 100 + '"latest"')
    async with phone(url) as page:
        await expect(page.locator(".text b > i")).to_have_text("both")
        await expect(page.locator(".text time")).to_contain_text("2001")
        await expect(page.locator(".album img").last).to_have_js_property("naturalWidth", 40)
        await expect(page.locator(".file")).to_contain_text("<u>a.txt")
        await expect(page.locator("#hint")).to_contain_text("workspace/packets")

        folded = page.locator("blockquote")
        await expect(folded).to_contain_text(MARKUP)
        height = (await folded.bounding_box())["height"]
        await folded.click()
        assert (await folded.bounding_box())["height"] > height

        await page.set_viewport_size({"width": 1200, "height": 800})
        await expect(page.locator("#decisions").get_by_text("latest")).to_be_in_viewport()
        decisions.write_text('"old",\n' * 200 + f'"newest" {MARKUP}')
        await expect(page.locator("#decisions").get_by_text("newest")).to_be_in_viewport()
        await expect(page.locator(".text img, .text script, #decisions img")).to_have_count(0)


@pytest.mark.browser
async def test_a_small_phone_fits_everything_marks_the_unread_and_sends_files(tg, bot, url):
    labels = ("✅ Approve", "🗄 Shelve", "✏️ Modify", "The second, much longer option")
    keys = Keyboard([[Key(label, callback_data="x") for label in row] for row in (labels[:3], labels[2:])])
    await bot.send_message(OWNER.id, f"<pre>{'x' * 2000}</pre>", parse_mode="HTML", reply_markup=keys)
    async with phone(url, width=320, height=568) as page:
        await expect(page.locator(".keys").last).to_be_in_viewport()
        for target in await page.locator("button:visible, .reply, #text").all():
            box = await target.bounding_box()
            assert min(box["width"], box["height"]) >= 44
        too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).length"
        assert await page.locator("html, header, #chat, pre, .keys button").evaluate_all(too_wide) == 0

        await page.locator("#chat").evaluate("chat => chat.scrollTop = 0")
        await expect(page.locator("#jump")).to_be_visible()
        await bot.send_message(OWNER.id, "News")
        await expect(page.locator("#jump .count")).to_have_text("1")
        await expect(page.locator("#unread + .message")).to_contain_text("News")
        await page.click("#jump")
        await expect(page.locator("#jump")).to_be_hidden()

        for name, data, kind in (("a.png", png(), "photo"), ("b.png", b"no picture", "document")):
            await page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": data})
            await page.fill("#text", "Like this")
            await page.click("#send")
            assert (await next_update(bot)).message.caption == "Like this"
            file = tg.messages(OWNER.id)[-1].attachment
            assert (file.kind, file.name, file.data) == (kind, name, data)


@pytest.mark.browser
async def test_a_file_has_its_buttons_under_it_and_follows_an_edit_of_its_caption(bot, url):
    keys = Keyboard([[Key("Approve", callback_data="yes")]])
    await bot.send_document(OWNER.id, b"words", "A file", filename="a.txt", reply_markup=keys)
    photo = await bot.send_photo(OWNER.id, png(), "A picture", filename="a.png", reply_markup=keys)
    async with phone(url) as page:
        for kind in ("document", "photo"):
            shown = page.locator(f'.message[data-kind="{kind}"]')
            await expect(shown.locator(".keys button")).to_be_visible()
            is_under = (
                "node => node.lastChild.offsetTop >= node.firstChild.offsetTop + node.firstChild.offsetHeight"
            )
            assert await shown.evaluate(is_under)
        await shown.locator(".keys button").click()
        query = (await next_update(bot)).callback_query
        assert (query.data, query.message.message_id) == ("yes", photo.message_id)
        await query.answer()
        await query.edit_message_caption("Approved")
        await expect(shown.locator(".text")).to_have_text("Approved")
        await expect(shown.locator(".keys")).to_have_count(0)


@pytest.mark.browser
@pytest.mark.parametrize("lines_above", [3, 60])
async def test_buttons_stay_where_they_are_when_other_messages_come_change_or_go(bot, url, lines_above):
    above = await bot.send_message(OWNER.id, "Earlier\n" * lines_above)
    await bot.send_message(OWNER.id, "Approved", reply_markup=Keyboard([[Key("Undo", callback_data="no")]]))
    async with phone(url) as page:
        undo = page.get_by_role("button", name="Undo")
        place = pytest.approx(await undo.bounding_box(), abs=1)

        await bot.send_photo(OWNER.id, png(), "Another card\n" * 40, filename="a.png", reply_markup=KEYS)
        await expect(page.locator(".message img")).to_have_js_property("naturalWidth", 40)
        await expect(page.locator("#jump .count")).to_have_text("1")
        assert await undo.bounding_box() == place

        await above.edit_text("Longer\n" * (lines_above + 5))
        await expect(page.locator(".message").first).to_contain_text("Longer")
        assert await undo.bounding_box() == place

        await above.delete()
        await expect(page.locator(".message")).to_have_count(2)
        assert await undo.bounding_box() == place
