"""Text files given and returned inline, as an MCP client may share no disk with the server."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gatebot.client.results import Claim
from gatebot.core.errors import PacketError
from gatebot.folder import Folder

MAX_RETURNED = 2**21


@contextmanager
def on_disk(files: Mapping[str, str] | None) -> Iterator[Sequence[Path] | None]:
    if files is None:
        yield None
        return
    with TemporaryDirectory() as outer, TemporaryDirectory(dir=outer) as folder:
        # Hidden by a name that no one can list. Closed folders would make these count as private files.
        for path in (outer, folder):
            Path(path).chmod(0o711)
        for name, text in files.items():
            if name in ("", ".", "..") or "/" in name or not name.isprintable():
                raise PacketError(f"files: {name!r} must be a plain file name, such as post.md")
            Path(folder, name).write_bytes(text.encode(errors="replace"))
        yield [Path(folder, name) for name in files]


def texts_of(claim: Claim) -> dict[str, str]:
    """Those of the approved files that are text and fit. No file is cut."""
    texts, room = {}, MAX_RETURNED
    for name in ("manifest.json", *claim.files):
        with suppress(OSError, UnicodeDecodeError):
            texts[name] = Folder(Path(claim.path)).read(name, room).decode()
            room -= len(texts[name].encode())
    return texts
