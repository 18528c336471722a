"""What changed between two revisions, in lines that read well on a phone."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from gatebot.core.content import Content, File
from gatebot.core.fields import by_standard_name
from gatebot.core.jsontext import canonical, outline

# Comparing is quadratic, so longer texts are only said to have changed.
MAX_LINES = 2000
_SHORT = 44
_CONTEXT_WORDS = 4


def describe_changes(old: Content, new: Content, read_text: Callable[[File], str | None]) -> str:
    return "\n".join(
        [*_field_changes(old, new), *_note_changes(old, new), *_file_changes(old, new, read_text)]
    )


def _field_changes(old: Content, new: Content) -> Iterator[str]:
    before, after = by_standard_name(old.fields), by_standard_name(new.fields)
    for name in after | before:
        if name != "files" and canonical(before.get(name)) != canonical(after.get(name)):
            yield from _value_changes(name, outline(before.get(name, "")), outline(after.get(name, "")))


def _note_changes(old: Content, new: Content) -> Iterator[str]:
    before, after = (
        {file.name: file.note for file in content.manifest.files or ()} for content in (old, new)
    )
    for name in after:
        if before.get(name, "") != after[name]:
            yield from _value_changes(f"note on {name}", before.get(name, ""), after[name])


def _value_changes(name: str, was: str, now: str) -> Iterator[str]:
    if len(was + now) <= _SHORT and "\n" not in was + now:
        yield f"{name}: {was or '(none)'} → {now or '(none)'}"
    else:
        yield from _text_changes(name, was, now)


def _file_changes(old: Content, new: Content, read_text: Callable[[File], str | None]) -> Iterator[str]:
    before, after = ({file.path: file for file in content.files} for content in (old, new))
    for path in after | before:
        if path not in before or path not in after:
            yield f"{path}: {'added' if path in after else 'removed'}"
        elif before[path] != after[path]:
            was, now = read_text(before[path]), read_text(after[path])
            yield from [f"{path}: replaced"] if was is None or now is None else _text_changes(path, was, now)


def _text_changes(name: str, was: str, now: str) -> Iterator[str]:
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (was, now))
    if before == after or max(len(before), len(after)) > MAX_LINES:
        yield f"{name}: {'spacing only' if before == after else 'changed; too long to compare'}"
        return
    yield f"{name}:"
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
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
