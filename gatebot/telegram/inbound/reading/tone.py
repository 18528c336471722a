"""What loose words sound like. That only chooses which dialog the bot opens, and never gives an answer."""

import re

_ASSENT = (
    "ok|okay|k|yes|yep|yeah|y|sure|fine|good|great|nice|perfect|cool|lgtm|approved?|confirm(ed)?|"
    "thanks|thank you|thx|ty|cheers|well done|good job|love it|(looks|sounds) (good|great)|"
    "go|go ahead|go for it|do it|ship it|send it|[👍👌🙏❤🎉✅👏🔥💯🙂😊]"
)
_FILLER = "please|very much|so much|a lot"
# Punctuation, skin tones and the selector that makes a symbol an emoji. A question mark is a doubt.
_GAP = re.compile("[\\s,.!\U0001f3fb-\U0001f3ff\ufe0f]+")
_LONGEST_ASSENT = 60
_PLAIN_ASSENT = re.compile(f"({_ASSENT})( ?({_ASSENT}|{_FILLER}))*")
_CONSENT = re.compile(
    rf"^({_ASSENT})(?!\w)|\b(actually|after all|changed my mind|second thoughts?|my mistake|by mistake|oops|"
    r"go ahead|go for it|(do|ship|send|run|post|publish) it|proceed|"
    r"approved?|reopen|unshelve|bring it back)\b"
)
_OBJECTION = re.compile(
    r"^(no|nope)\b|\b(wait|stop|hold|hang on|pause|abort|cancel|"
    r"don['\u2019]?t|do not|not yet|oops|wrong|mistake)\b"
    "|[👎✋🛑⛔❌]"
)


def _plain(text: str) -> str:
    return _GAP.sub(" ", text.casefold()).strip()


def is_assent(text: str) -> bool:
    """Agreement or thanks, and nothing else."""
    return len(text) <= _LONGEST_ASSENT and bool(_PLAIN_ASSENT.fullmatch(_plain(text)))


def is_yes_or_no(text: str) -> bool:
    return is_assent(text) or _plain(text) in ("no", "n", "nope", "no thanks")


def may_be_consent(text: str) -> bool:
    return bool(_CONSENT.search(_plain(text)))


def may_be_an_objection(text: str) -> bool:
    return bool(_OBJECTION.search(_plain(text)))
