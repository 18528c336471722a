"""A card: what fits in its one message, and what must go ahead of it."""

import re
import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property

from gatebot.core.caps import CapCheck
from gatebot.core.content import Content
from gatebot.core.json_writing import outline
from gatebot.core.manifest import Item
from gatebot.core.message import Message
from gatebot.core.packet import CarriedOut, Packet, State, Words
from gatebot.core.secrets import MASK, mask
from gatebot.core.text import clip, visible, width
from gatebot.service.amend import Amendable
from gatebot.telegram.buttons import ButtonData, Verb
from gatebot.telegram.outbound.card_buttons import card_buttons, prompt_rows
from gatebot.telegram.previews import Preview
from gatebot.telegram.wording import Wording

# With the excerpts and the bot's own lines at their longest, a card stays under Telegram's 4096.
_ROOM = 1900
_EXCERPT = 100
_TITLE = 200
# The room for a manifest's short fields, when all of its fields together need more.
_FIELDS = 900
_SHORT_FIELD = 300
# Of Telegram's 100 entities, the bot's own lines take under 30, and the strokes in a list of changes 40.
_SPARE_ENTITIES = 70
_STROKES = 40
_CODE_FIELDS = ("command", "commands", "cmd", "script", "sql", "diff", "patch")
_TAG = re.compile(r"[A-Za-z0-9_-]{1,24}")


@dataclass(frozen=True)
class Section:
    name: str
    text: str
    is_cut: bool = False

    @cached_property
    def shown(self) -> str:
        if self.is_cut:
            return clip(self.text, _TITLE if self.name in ("title", "summary") else _EXCERPT)
        return self.text


@dataclass(frozen=True)
class CardPreviews:
    # The files that are shown in the card itself, by path.
    on_card: dict[str, Preview] = field(default_factory=dict)
    # The withheld files that have a masked preview, in the card or ahead of it.
    masked: tuple[str, ...] = ()


@dataclass(frozen=True)
class CardView:
    ref: str
    packet: Packet
    content: Content
    command: tuple[str, ...] = ()
    asked: tuple[Words, ...] = ()
    after_shelving: bool = False
    changes: str = ""
    changes_from_plan: bool = False
    resembles: Packet | None = None
    # That packet has since been revised into something else.
    resembles_earlier_version: bool = False
    earlier_decision: str = ""
    caps: CapCheck | None = None
    undelivered: tuple[str, ...] = ()
    # Those of the undelivered files that hold a secret.
    withheld: tuple[str, ...] = ()
    undo_window: float = 0
    # What the card says of earlier revisions.
    carried_out: CarriedOut | None = None
    offers_standing: bool = False
    caller_waits: bool = False
    is_paused: bool = False
    is_closed: bool = False
    is_moved: bool = False
    is_removed: bool = False
    # It has no files and little text.
    is_small: bool = False
    # For a call under a standing approval: how often that has let it through, and until when it does.
    standing_uses: int = 0
    standing_until: float | None = None
    takes_two: bool = False
    # The delegates who can answer it, if that is not all of them.
    only_delegates: tuple[str, ...] | None = None
    is_in_group: bool = False
    # It is the caption of the packet's one file.
    is_caption: bool = False
    previews: CardPreviews = field(default_factory=CardPreviews)
    # The owner's own text for each file that they edited.
    edited_texts: dict[str, str] = field(default_factory=dict)
    # While someone has a prompt open about it: what they can change for themselves.
    ways: Amendable | None = None

    @cached_property
    def sections(self) -> dict[str, Section]:
        """All that the fingerprint covers, bar the files. What matters most gets its room first."""
        sections, room = {}, _ROOM
        for name, text in self._texts.items():
            if text.strip():
                section = Section(name, visible(mask(text)))
                size = width(section.text)
                sections[name] = replace(
                    section, is_cut=size > (_TITLE if name == "title" else max(room, _TITLE // 2))
                )
                room -= 0 if sections[name].is_cut else size
        return sections

    @property
    def spare_width(self) -> int:
        return _ROOM - sum(width(section.shown) for section in self.sections.values())

    @property
    def spare_entities(self) -> int:
        return _SPARE_ENTITIES - (_STROKES if self.changes else 0)

    @property
    def files_sent(self) -> list[str]:
        on_card = {path for path, found in self.previews.on_card.items() if found.is_whole}
        return sorted({file.path for file in self.content.files} - on_card - set(self.undelivered))

    @property
    def is_repeat(self) -> bool:
        """It asks again, with nothing changed."""
        return not self.changes and (self.content.times_asked_again > 0 or bool(self.packet.call_via))

    @property
    def is_masked(self) -> bool:
        """Whether an approval covers text that is not shown."""
        return self._command != shlex.join(self.command) or any(
            section.text.count(MASK) > self._texts[name].count(MASK)
            for name, section in self.sections.items()
            if name not in ("asked", "changes")
        )

    @property
    def overflow(self) -> list[Section]:
        return [section for section in self.sections.values() if section.is_cut]

    @property
    def tags(self) -> dict[str, str]:
        """A one-word topic or agent is shown like the id, and needs no quote of its own."""
        labels = self._labels().items()
        return {name: label for name, label in labels if _TAG.fullmatch(mask(label))}

    @cached_property
    def _command(self) -> str:
        """A parameter that is secret by its name has no name among the arguments."""
        arguments, params = list(self.command), self.content.manifest.params
        for name, value in params.items() if isinstance(params, dict) else ():
            named = outline({name: value})
            if (masked := mask(named)) != named:
                shown = masked.partition(": ")[2]
                arguments[1:] = [argument.replace(outline(value), shown) for argument in arguments[1:]]
        return shlex.join(arguments)

    def _labels(self) -> dict[str, str]:
        return {"topic": self.content.manifest.topic, "agent": self.content.manifest.agent}

    @cached_property
    def _texts(self) -> dict[str, str]:
        manifest = self.content.manifest
        code = {name: value for name, value in self.content.own_fields.items() if _is_code(name)}
        diffs = {name: code.pop(name) for name in list(code) if _is_diff(name, code[name])}
        short, others = _short_apart(self._details())
        call = self.content.call
        says_nothing = manifest.title.strip() == self.packet.id or (
            call and call.text.startswith(manifest.title)
        )
        return {
            "title": "" if says_nothing else manifest.title,
            "call": call.text if call else "",
            "pushes": "\n".join(f"{one.branch} → {one.remote}\n{one.log}" for one in call.pushes)
            if call
            else "",
            "context": outline(dict(call.context)) if call and call.context else "",
            "description": call.description if call else "",
            "folder": "\n".join([call.folder, *(path for path, _ in call.all_files)]) if call else "",
            "command": self._command,
            "options": "\n".join(
                f"{number}. {_item(option)}" for number, option in enumerate(manifest.options, 1)
            ),
            "limits": "\n".join(f"• {limit}" for limit in manifest.not_authorized),
            "asked": "\n".join(filter(None, (line for words in self.asked for line in _lines(words)))),
            "changes": self.changes,
            "summary": manifest.summary,
            "code": outline(code) if code else "",
            "diff": "\n".join(f"{name}:\n{text}" for name, text in diffs.items()),
            "fields": "\n".join(short),
            "details": "\n".join(others),
        }

    def _details(self) -> list[str]:
        manifest = self.content.manifest
        fields = self.content.own_fields
        unused: dict[str, object] = {
            "params": None if manifest.action else manifest.params,
            "currency": manifest.currency if manifest.amount is None else None,
        }
        unused |= {name: label for name, label in self._labels().items() if label and name not in self.tags}
        return [
            *(outline({name: value}) for name, value in fields.items() if not _is_code(name)),
            *(outline({name: value}) for name, value in unused.items() if value is not None),
            *(_item(file) for file in manifest.files or () if file.note),
        ]


def _is_code(name: str) -> bool:
    return name.lower() in _CODE_FIELDS


def _is_diff(name: str, value: object) -> bool:
    return name.lower() in ("diff", "patch") and isinstance(value, str)


def _short_apart(details: list[str]) -> tuple[list[str], list[str]]:
    """The short fields and the others, so that one long field does not take them all off the card."""
    if width("\n".join(details)) <= _FIELDS:
        return [], details
    short, others, room = [], [], _FIELDS
    for detail in details:
        if width(detail) <= min(room, _SHORT_FIELD):
            short.append(detail)
            room -= width(detail) + 1
        else:
            others.append(detail)
    return short, others


def _item(item: Item) -> str:
    return item.name + "".join(f"\n   {line}" for line in item.note.split("\n") if item.note)


def _lines(words: Words) -> list[str]:
    text = f"{words.delegate}: {words.text}" if words.delegate else words.text
    return [text, *(f"📎 {file.rpartition('/')[2]}" for file in words.files)]


def render_card(wording: Wording, card: CardView) -> Message:
    if card.is_moved:
        return Message(wording.html("card.moved", card=card))
    is_open = card.packet.state in (State.WAITING, State.SENT) and not card.is_closed
    html = wording.html("card.open" if is_open else "card_decided.decided", card=card)
    options = [option.name for option in card.content.manifest.options]
    if card.is_closed or card.is_removed:
        return Message(html)
    fits_caps = card.caps is None or card.caps.passes
    buttons = card_buttons(card.ref, card.packet, options, wording.clock(), card.offers_standing, fits_caps)
    if card.standing_until and not buttons:
        buttons = ((ButtonData(Verb.UNDO, card.ref, card.packet.turn).button("↩️ Undo: ask me each time"),),)
    if card.packet.first:
        buttons += ((ButtonData(Verb.UNDO, card.ref, card.packet.turn).button("↩️ Undo the first approval"),),)
    if card.ways:
        buttons += prompt_rows(card.ref, card.packet, card.ways)
    return Message(html, buttons)
