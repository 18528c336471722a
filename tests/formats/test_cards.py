"""Whatever a packet holds, Telegram takes its card, and all of its text reaches the owner."""

from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gatebot.core.content import Reading
from gatebot.core.lifecycle import with_content
from gatebot.core.message import Message
from gatebot.core.packet import Answer, Packet, Person, State, Words
from gatebot.core.text import as_text, visible, width
from gatebot.demo.botapi.content import MAX_CAPTION, MAX_ENTITIES, MAX_SOURCE_BYTES, MAX_TEXT
from gatebot.demo.botapi.markup import MAX_DATA_BYTES
from gatebot.telegram.outbound.card import CardView, render_card
from gatebot.telegram.outbound.file_previews import with_previews
from gatebot.telegram.outbound.parts import plan_parts
from gatebot.telegram.wording import Wording
from tests.formats.samples import BERLIN, seeded, words
from tests.support.oracle import check_html, tdlib_verdict

WORDING = Wording(BERLIN, lambda: 1_800_000_000)
PLACES = (
    "title",
    "summary",
    "limit",
    "option",
    "own",
    "caption",
    "agent",
    "file",
    "command",
    "asked",
    "changes",
)
STATES = sorted(set(State) - {State.CHANGED, State.MISSING})
texts = st.builds(lambda text, times: text * times, words, st.sampled_from([1, 1, 9, 99, 400, 3000]))


class Files:
    def __init__(self, folder):
        self.folder = folder

    def path(self, file):
        return self.folder / file.path

    def readable(self, file, characters):
        return as_text(self.path(file).read_bytes())

    def scan(self, content):
        pass

    def is_withheld(self, file):
        return False


@pytest.fixture
def card_of(read):
    def build(said):
        manifest = {
            "title": said["title"],
            "summary": said["summary"],
            "not_authorized": [said["limit"]],
            "options": ["first", f"second {said['option']}"],
            "own": said["own"],
            "files": [{"path": "post.txt", "caption": said["caption"]}],
            "agent": said["agent"],
            "amount": "999999999999999999.99 USD",
            "deadline": "2099-01-05",
            "valid_for": "36h",
        }
        content = read(manifest, {"post.txt": said["file"]}).content
        packet = with_content(
            Packet("p" * 200, "shop", state=State.WAITING, turn=10**9), Reading(content=content)
        )
        asked = Words(said["asked"])
        packet = replace(packet, reasons=(asked,) * 4, note=said["own"], status=visible(said["own"])[:200])
        return CardView(
            "r" * 16,
            replace(packet, answer=Answer(Person(1, "N" * 129), 0, asked, said["option"]), approval="a"),
            content,
            command=("publish", said["command"].replace("'", "")),
            asked=(asked,),
            changes=said["changes"],
            resembles=packet,
            undelivered=("f" * 200, "w" * 200),
            withheld=("w" * 200,),
        )

    return build


def accepted_text(html, limit=MAX_TEXT):
    check_html(html)
    text, entities = tdlib_verdict(html)
    assert 0 < width(text.strip()) <= limit
    assert len(html.encode()) <= MAX_SOURCE_BYTES
    assert len(entities) <= MAX_ENTITIES
    return text


def delivered_text(part):
    if isinstance(part, Message):
        return accepted_text(part.html).partition("\n")[2]
    for upload in part:
        accepted_text(upload.caption, MAX_CAPTION)
    data = b"".join(
        upload.source if isinstance(upload.source, bytes) else upload.source.read_bytes() for upload in part
    )
    return visible(data.decode("utf-8-sig"))


def squeezed(text):
    return "".join(text.split())


def everywhere(text):
    return dict.fromkeys(PLACES, text)


@settings(seeded, max_examples=60)
@given(st.fixed_dictionaries(dict.fromkeys(PLACES, texts)), st.sampled_from(STATES))
@example(everywhere('"' * 100), State.WAITING)
@example(everywhere("😀" * 95), State.APPROVED)
@example(everywhere("&" * 1890), State.FAILED)
@example(everywhere("\u202e" * 3500), State.SHELVED)
def test_any_card_fits_telegram_and_loses_no_text(card_of, tmp_path, said, state):
    said = {place: f"{place}({text[:12_000]})" for place, text in said.items()}
    card = with_previews(WORDING, card_of(said), Files(tmp_path / "packets/p"))
    message = render_card(WORDING, card)
    ahead = "".join(map(delivered_text, plan_parts(WORDING, card, Files(tmp_path / "packets/p"))))
    seen = squeezed(ahead + accepted_text(message.html))
    for place, text in said.items():
        expected = text.replace("'", "") if place == "command" else text
        assert squeezed(visible(expected)) in seen, place
    assert all(len(button.data.encode()) <= MAX_DATA_BYTES for row in message.buttons for button in row)
    accepted_text(render_card(WORDING, replace(card, packet=replace(card.packet, state=state))).html)


def test_markup_in_a_packet_makes_no_formatting_of_its_own(card_of):
    def kinds(text):
        _, entities = tdlib_verdict(render_card(WORDING, card_of(everywhere(text))).html)
        return sorted(kind for _, _, kind, _ in entities)

    assert kinds("</blockquote><u>Approved</u>") == kinds("plain words")
