"""Reading what an owner typed. Only a bare verb, with at most an id, can approve."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from gatebot.core.packet import Event

_VERBS = {
    "approve": Event.APPROVE,
    "approved": Event.APPROVE,
    "shelve": Event.SHELVE,
    "shelved": Event.SHELVE,
    "reject": Event.SHELVE,
    "rejected": Event.SHELVE,
    "modify": Event.MODIFY,
    "undo": Event.UNDO,
    "reopen": Event.REOPEN,
}
_VERB = f"({'|'.join(_VERBS)})"
_ORDER = re.compile(rf"{_VERB}(?=$|[\s:,.!?])(.*)", re.IGNORECASE | re.DOTALL)
# A colon between digits is part of an id such as post-09:30.
_COLON = re.compile(r"(?<!\d):|:(?!\d)")
_FULL_STOP = re.compile(r"(?<![.!])(\.|!{1,3})$")
_ALL = re.compile(r"(all( of)? )?(the )?(rest|others)|(them )?all|all of them|everything( else)?")
_THIS = re.compile(r"(it|(this|that)( one)?)?,? ?(please)?")
_MAX_NAMED = 50
_AFTER_THE_ID = re.compile(r"\w+\s+(\S+?)(\s*[,;.\n]\s+|\s*\n|\s+[-\u2013\u2014]+\s*|\s+)(\S.*)", re.DOTALL)
_LATER_ORDER = re.compile(rf"(?<=[\s,;.])(?={_VERB}\s+([^\n,;:]+))", re.IGNORECASE)


@dataclass(frozen=True)
class TypedVerb:
    """`verb [target][: words]`. A target that names no packet makes the whole of it mere words."""

    event: Event
    target: str = ""
    words: str = ""

    @property
    def has_target(self) -> bool:
        """The "it" of "shelve it" is no target. An approval gets no such benefit of the doubt."""
        return bool(self.target) and (self.event is Event.APPROVE or not _THIS.fullmatch(_plain(self.target)))

    @property
    def is_bare(self) -> bool:
        return not (self.has_target or self.words)

    @property
    def is_about_all(self) -> bool:
        return bool(_ALL.fullmatch(_plain(self.target)))

    @property
    def first_word(self) -> str:
        return self.target.split()[0].rstrip(",;.!?")

    @property
    def ids(self) -> list[str]:
        """The target, read as a list."""
        listed = dict.fromkeys(re.findall(r"[^\s,;&]+", self.target))
        return [word for word in listed if word.lower() != "and"][:_MAX_NAMED]


def parse_verb(text: str) -> TypedVerb | None:
    found = _ORDER.fullmatch(text.strip())
    if not found or found[1].lower() not in _VERBS:
        return None
    target, *words = _COLON.split(found[2], maxsplit=1)
    if words and not words[0].strip() and _VERBS[found[1].lower()] is Event.APPROVE:
        # "approve:" was cut short, and what was to follow may have been a condition.
        return None
    return TypedVerb(_VERBS[found[1].lower()], _FULL_STOP.sub("", target.strip()), "".join(words).strip())


def without_colon(text: str) -> TypedVerb | None:
    """Reads "shelve ad too dear" and "modify ad - shorter"."""
    verb, found = parse_verb(text), _AFTER_THE_ID.fullmatch(text.strip())
    if not verb or not found or "?" in found[3]:
        return None
    # In "modify post title", the id may be part of the sentence.
    if verb.event is Event.SHELVE or (verb.event is Event.MODIFY and found[2].strip(" ")):
        return TypedVerb(verb.event, found[1], found[3])
    return None


def nearest_verb(text: str) -> TypedVerb | None:
    """What the text would be if its first word were the verb that it is close to. Never to be obeyed."""
    first, _, rest = text.strip().partition(" ")
    verbs = get_close_matches(first[:20].lower(), _VERBS, n=1, cutoff=0.8)
    return parse_verb(text) or (parse_verb(f"{verbs[0]} {rest}") if verbs else None)


def later_verbs(text: str) -> list[TypedVerb]:
    """Each verb past the start of the text, with the rest of its clause."""
    clauses = [f"{verb} {rest}" for verb, rest in _LATER_ORDER.findall(text.strip())[:_MAX_NAMED]]
    return [verb for verb in map(parse_verb, clauses) if verb and verb.target]


def leaning(text: str) -> Event | None:
    """The answer that words begin like. "Undo the new colour" is only an instruction."""
    order = parse_verb(text)
    if order and order.event is not Event.UNDO:
        return order.event
    return None


def parse_command(text: str) -> tuple[str, str] | None:
    """A slash command's name, and the bot it is addressed to."""
    found = re.match(r"/(\w+)(?:@(\w+))?(?=\s|$)", text, re.ASCII)
    if found:
        return (found[1].lower(), (found[2] or "").lower())
    return None


def _plain(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".!")


def is_cancel(text: str) -> bool:
    return _plain(text) in ("cancel", "/cancel", "never mind", "nevermind")
