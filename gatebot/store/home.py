"""HOME: the folder that is the bot's alone."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dotenv import set_key
from nacl.signing import SigningKey

from gatebot.core.errors import GateError
from gatebot.folder import PRIVATE_MODE, Folder

# Telegram drops a tap that nobody has fetched for this long.
TAP_LIFETIME = 150
_LOCK_TRIES, _LOCK_PAUSE = 10, 0.05


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.env = root / ".env"
        self.database = root / "gatebot.db"
        self.key = root / "signing.key"
        self.snapshots = root / "snapshots"
        self.replies = root / "replies"
        self.actions = root / "actions.toml"
        self.runs = root / "runs"
        self.action_trace = root / "action.pid"
        self.wake_trace = root / "wake.pid"
        self.uploads = root / "uploads"
        self.cache = root / "cache"
        self.restored = root / "restored"
        # A running bot reads its list of workspaces again when a file in here changes.
        self.signals = root / "signals"
        self._polled = root / "polled"

    def create(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.root.chmod(0o700)
        except OSError as error:
            raise GateError(f"Cannot use {self.root} as GATEBOT_HOME: {error.strerror}.") from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._open_lock() as file:
            # `is_in_use` holds it for a moment, in another process.
            for _ in range(_LOCK_TRIES):
                if _try_lock(file, fcntl.LOCK_EX):
                    yield
                    return
                time.sleep(_LOCK_PAUSE)
        raise GateError(f"gatebot is already running with {self.root}. Stop that one first.")

    def is_in_use(self) -> bool:
        if not self.root.is_dir():
            return False
        with self._open_lock() as file:
            return not _try_lock(file, fcntl.LOCK_SH)

    def _open_lock(self) -> BinaryIO:
        return open(os.open(self.root / "run.lock", os.O_RDWR | os.O_CREAT, PRIVATE_MODE), "rb")

    def signing_key(self, *, may_create: bool) -> SigningKey:
        if may_create and not self.key.exists():
            with private_file(self.key) as file:
                file.write(SigningKey.generate().encode().hex().encode() + b"\n")
        try:
            return SigningKey(bytes.fromhex(self.key.read_text("ascii")))
        except (OSError, ValueError):
            raise GateError(
                f"{self.key} is missing or damaged. Put back its backup, or use `gatebot run --new-record`."
            ) from None

    def signal_workspaces_changed(self) -> None:
        Folder(self.root).write(f"{self.signals.name}/workspaces", b"", durable=False)

    def save_token(self, token: str) -> None:
        self.env.touch(0o600)
        self.env.chmod(0o600)
        set_key(self.env, "GATEBOT_TOKEN", token, quote_mode="never")

    def note_poll(self, now: float) -> None:
        """The content is by Telegram's clock, for outages; the file's time is the machine's, for health."""
        # Overwritten in place, which neither a crash nor a full disk can leave empty.
        with suppress(OSError), open(os.open(self._polled, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(f"{now:16.3f}\n")

    def last_poll(self) -> float | None:
        with suppress(OSError, ValueError):
            return float(self._polled.read_text())
        return None

    def seconds_since_poll(self, system_time: float) -> float | None:
        with suppress(OSError):
            return system_time - self._polled.stat().st_mtime
        return None

    def has_record(self) -> bool:
        """Part of one counts too."""
        return self.key.exists() or bool(self._database_files())

    def retire_record(self, label: str) -> Path:
        """Moves the record out of the way, whole. The token and actions.toml stay."""
        target = self._new_old_record(label)
        _move_into(target, *self._database_files(), self.key, self.snapshots, self.replies)
        return target

    def make_way_for_backup(self, label: str) -> Path:
        """Like `retire_record`, but the snapshots and attachments stay too, as later answers name them."""
        target = self._new_old_record(label)
        try:
            for folder in (self.snapshots, self.replies):
                if folder.exists():
                    shutil.copytree(folder, target / folder.name)
        except BaseException:
            shutil.rmtree(target)
            raise
        _move_into(target, *self._database_files(), self.key)
        return target

    def _database_files(self) -> list[Path]:
        # The database comes before its log: left alone, it would open as an older record.
        return sorted(self.root.glob(f"{self.database.name}*"))

    def _new_old_record(self, label: str) -> Path:
        old_records = self.root / "old-records"
        old_records.mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=f"{label}-", dir=old_records))


def _move_into(folder: Path, *paths: Path) -> None:
    for path in paths:
        if path.exists():
            path.rename(folder / path.name)


def _try_lock(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def private_file(path: Path) -> AbstractContextManager[BinaryIO]:
    """Writes a file of mode 600 that appears whole or not at all."""
    return Folder(path.parent).replacing(path.name, mode=PRIVATE_MODE)


@contextmanager
def writing_in(folder: Path, advice: str = "") -> Iterator[None]:
    """A failure names the folder. The system's own error names a temporary file, or nothing."""
    try:
        yield
    except OSError as error:
        if error.filename and os.path.isfile(error.filename):
            # That file is the cause, such as one that cannot be read.
            raise
        cause = error.strerror or error
        raise GateError(f"Cannot write in {folder.absolute()}: {cause}. {advice}".rstrip()) from None
