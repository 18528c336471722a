"""What changed between two revisions, in lines that read well on a phone."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from gatebot.core.content import Content, File
from gatebot.core.fields import ASKED_AGAIN, by_standard_name, standard_name
from gatebot.core.json_writing import outline
from gatebot.core.jsontext import canonical
from gatebot.core.secrets import mask, mask_if_sure

# Longer texts are only said to have changed.
MAX_LINES = 2000
_SHORT = 44
_CONTEXT_WORDS = 4


class _Change(NamedTuple):
    name: str
    was: str
    now: str
    is_file: bool = False


def describe_changes(old: Content, new: Content, read_text: Callable[[File], str | None]) -> str:
    lines: list[str] = []
    for change in (*_field_changes(old, new), *_note_changes(old, new), *_file_changes(old, new, read_text)):
        if isinstance(change, str):
            lines.append(change)
            continue
        # Masked first, since a part of a secret is not known for one.
        was, now = (_masked(change, text) for text in (change.was, change.now))
        if was is None or now is None:
            lines.append(f"{change.name}: changed")
        elif was == now and change.was != change.now:
            lines.append(f"{change.name}: a secret in it changed")
        elif not change.is_file and len(was + now) <= _SHORT and "\n" not in was + now:
            lines.append(f"{change.name}: {was or '(none)'} → {now or '(none)'}")
        else:
            lines += _text_changes(change.name, was, now)
    return "\n".join(lines)


def _masked(change: _Change, text: str) -> str | None:
    """A password is known by its field's name."""
    label = "" if change.is_file else f"{mask(change.name)}: "
    masked = mask_if_sure(label + text)
    return masked and masked.removeprefix(label)


def _field_changes(old: Content, new: Content) -> Iterator[_Change]:
    if old.call and new.call:
        was, now = old.call.facts, new.call.facts
        changed = (name for name in now | was if was.get(name) != now.get(name))
        yield from (_Change(name, was.get(name, ""), now.get(name, "")) for name in changed)
        return
    before, after = by_standard_name(old.fields), by_standard_name(new.fields)
    # A key is not known for one once its case is changed.
    shown = {standard_name(name): standard_name(mask(name)) for name in old.fields | new.fields}
    if new.times_asked_again:
        # The card says in words that it is a repeat.
        before[ASKED_AGAIN] = after[ASKED_AGAIN]
    for name in after | before:
        if name != "files" and canonical(before.get(name)) != canonical(after.get(name)):
            yield _Change(shown[name], outline(before.get(name, "")), outline(after.get(name, "")))


def _note_changes(old: Content, new: Content) -> Iterator[_Change]:
    before = {file.name: file.note for file in old.manifest.files or ()}
    for file in new.manifest.files or ():
        if before.get(file.name, "") != file.note:
            yield _Change(f"note on {file.name}", before.get(file.name, ""), file.note)


def _file_changes(
    old: Content, new: Content, read_text: Callable[[File], str | None]
) -> Iterator[_Change | str]:
    before, after = ({file.path: file for file in content.files} for content in (old, new))
    for path in after | before:
        if path not in before:
            yield f"{path}: added"
        elif path not in after:
            yield f"{path}: removed"
        elif before[path] != after[path]:
            was, now = read_text(before[path]), read_text(after[path])
            if was is None or now is None:
                yield f"{path}: replaced"
            else:
                yield _Change(path, was, now, is_file=True)


def _text_changes(name: str, was: str, now: str) -> Iterator[str]:
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (was, now))
    if before == after or max(len(before), len(after)) > MAX_LINES:
        yield f"{name}: {'spacing only' if before == after else 'changed; too long to compare'}"
        return
    # Loaded only now, to keep the bot small.
    from patiencediff import PatienceSequenceMatcher

    yield f"{name}:"
    for kind, start, end, new_start, new_end in PatienceSequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield from _marked(before[start:end], after[new_start:new_end])


def _marked(removed: list[str], added: list[str]) -> Iterator[str]:
    if len(removed) == len(added):
        for was, now in map(_around_difference, removed, added):
            yield from (f"➖ {was}", f"➕ {now}")
    else:
        yield from (f"➖ {line}" for line in removed)
        yield from (f"➕ {line}" for line in added)


def _around_difference(was: str, now: str) -> tuple[str, str]:
    """Two versions of a paragraph, less the long start and end that they share."""
    before, after = was.split(" "), now.split(" ")
    shared_start = _shared(before, after)
    shared_end = _shared(before[shared_start:][::-1], after[shared_start:][::-1])
    start, end = (count - _CONTEXT_WORDS if count > 8 else 0 for count in (shared_start, shared_end))

    def cut(words: list[str]) -> str:
        return "…" * bool(start) + " ".join(words[start : len(words) - end]) + "…" * bool(end)

    return cut(before), cut(after)


def _shared(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
