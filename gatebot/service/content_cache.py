"""The latest revisions, already parsed, so that a manifest is parsed once on its way to a card."""

from datetime import tzinfo

from gatebot.core.content import Content
from gatebot.store.records import Revision

_SIZE = 32
# Past this many characters in all, the oldest go, since parsed JSON takes many times its own size.
_ROOM = 2**20


class ContentCache:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, str, int], tuple[Revision, Content]] = {}

    def add(self, revision: Revision, content: Content) -> None:
        self._kept[_key(revision)] = (revision, content)
        while len(self._kept) > 1 and (len(self._kept) > _SIZE or self._size() > _ROOM):
            del self._kept[next(iter(self._kept))]

    def get(self, revision: Revision, zone: tzinfo) -> Content:
        kept = self._kept.get(_key(revision))
        # A transaction that was rolled back may have left other content under the same number.
        if kept and kept[0].fingerprint == revision.fingerprint:
            return kept[1]
        content = revision.content(zone)
        self.add(revision, content)
        return content

    def _size(self) -> int:
        return sum(len(revision.manifest_text) for revision, _ in self._kept.values())


def _key(revision: Revision) -> tuple[str, str, int]:
    return revision.workspace, revision.packet_id, revision.number
