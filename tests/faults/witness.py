"""A ledger kept outside the bot: what the owner said and was shown, and what the agent wrote and did."""

import json
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass

from gatebot.core.signature import is_signed
from gatebot.demo.botapi.model import Tap

# How a pop-up begins when it says that an answer is recorded.
CONFIRMATIONS = ("✅", "🗄", "✏️", "↩️", "🔁")


def is_confirmed(tap):
    return bool(tap and tap.answer and tap.answer.startswith(CONFIRMATIONS))


def tree(root):
    """Differs after any write, rename, deletion or change of mode."""
    found = {}
    for path in (root, *root.rglob("*")):
        info = path.lstat()
        found[str(path)] = (info.st_ino, info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
    return found


class Guard:
    """Sees that decisions.json is whole, signed and only growing, and that packets/ is the agent's alone."""

    def __init__(self, workspace):
        self._workspace = workspace
        self._entries = []
        self._data = self._key = None
        self._packets = tree(workspace / "packets")
        self._has_appeared = False
        self._at_work = 0
        self.reads = 0

    def entries(self):
        path = self._workspace / "decisions.json"
        self._has_appeared |= path.exists()
        if not self._has_appeared:
            return []
        data = path.read_bytes()
        self.reads += 1
        if data == self._data:
            return self._entries
        entries, self._data = json.loads(data), data
        assert entries[: len(self._entries)] == self._entries, "decisions.json lost or changed an entry"
        key = self._workspace / ".gatebot/public.key"
        self._key = self._key or (key.exists() and key.read_text().strip())
        for number, entry in enumerate(entries[len(self._entries) :], len(self._entries) + 1):
            assert entry["seq"] == number
            assert is_signed(entry, self._key)
        self._entries = entries
        return entries

    def check_packets(self):
        assert tree(self._workspace / "packets") == self._packets, "the bot changed something under packets/"

    @contextmanager
    def agent_at_work(self):
        if not self._at_work:
            self.check_packets()
        self._at_work += 1
        try:
            yield
        finally:
            self._at_work -= 1
            # Another command may be in the middle of its writes.
            if not self._at_work:
                self._packets = tree(self._workspace / "packets")


@dataclass
class Given:
    """An answer, as the entry that it must become: its revision, its decision and the owner's words."""

    entry: tuple[int, str, str]
    tap: Tap | None = None
    is_on_card: bool = False


class Witness(Guard):
    def __init__(self, workspace):
        super().__init__(workspace)
        self.answers = defaultdict(list)
        # A line for each time that approved work was carried out: the approval, and the text that it used.
        self.deeds = workspace.parent / "deeds"
        self.deeds.touch()

    def note(self, packet_id, revision, decision, words="", tap=None):
        given = Given((revision, decision, words), tap)
        self.answers[packet_id].append(given)
        return given

    def check_answers(self):
        """The entries are the owner's answers, in order, and reach at least as far as was shown."""
        recorded = defaultdict(list)
        for entry in self.entries():
            recorded[entry["packet_id"]].append((entry["revision"], entry["decision"], entry["owner_words"]))
        for packet_id in {*recorded, *self.answers}:
            answers, found = self.answers[packet_id], recorded[packet_id]
            expected = [given.entry for given in answers[: len(found)]]
            assert found == expected, f"{packet_id} has an entry that is doubled, or is not the owner's word"
            missing = [
                given for given in answers[len(found) :] if given.is_on_card or is_confirmed(given.tap)
            ]
            assert not missing, f"{packet_id} lost an answer that was shown as recorded"

    def deeds_of(self, packet_id):
        """The texts that were acted on."""
        approvals = {
            entry["id"]: entry["packet_id"]
            for entry in self.entries()
            if entry["decision"] in ("approved", "amended")
        }
        deeds = [line.split(" ", 1) for line in self.deeds.read_text().splitlines()]
        assert set(Counter(approval for approval, _ in deeds).values()) <= {1}, "an approval was used twice"
        return [text for approval, text in deeds if approvals[approval] == packet_id]
