"""What words sound like. That orders a question's buttons or spares a thanks its question, and no more."""

import re

_THANKS = "thanks|thank you|thx|ty|cheers|well done|good job|🙏"
_PRAISE = (
    "ok|okay|k|fine|good|great|nice|perfect|cool|love it|(looks|sounds) (good|great)|[👍👌❤🎉✅👏🔥💯🙂😊]"
)
_GO = (
    "yes|yep|yeah|y|sure|lgtm|(i )?approved?( (it|this|too))?|confirm(ed)?|"
    "go( ahead| for it)?|(do|ship|send) it"
)
_FILLER = "please|very much|so much|a lot"
# Punctuation, skin tones and the selector that makes a symbol an emoji. A question mark is a doubt.
_GAP = re.compile("[\\s,.!\U0001f3fb-\U0001f3ff\ufe0f]+")
_LONGEST = 60
_ASSENT = re.compile(f"({_THANKS}|{_PRAISE}|{_GO})( ?({_THANKS}|{_PRAISE}|{_GO}|{_FILLER}))*")
_ONLY_THANKS = re.compile(f"(({_PRAISE}) ?)*({_THANKS})( ?({_THANKS}|{_PRAISE}|{_FILLER}))*")
_STOP = re.compile(
    r"^(no|nope)\b|\b(wait|stop|hold|hang on|abort|cancel|don['\u2019]?t|do not)\b|[👎✋🛑⛔❌]"
)


def _plain(text: str) -> str:
    return _GAP.sub(" ", text.casefold()).strip()


def is_assent(text: str) -> bool:
    """Agreement or thanks, and nothing else."""
    return len(text) <= _LONGEST and bool(_ASSENT.fullmatch(_plain(text)))


def is_thanks(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_ONLY_THANKS.fullmatch(_plain(text)))


def is_yes_or_no(text: str) -> bool:
    return is_assent(text) or _plain(text) in ("no", "n", "nope", "no thanks")


def says_stop(text: str) -> bool:
    """Such words are heard for longer than others."""
    return bool(_STOP.search(_plain(text)))
