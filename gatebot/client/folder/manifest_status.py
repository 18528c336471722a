"""Writing a packet's status into its manifest."""

from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST, with_status
from gatebot.core.json_writing import dumps
from gatebot.core.jsontext import parse_object
from gatebot.folder import Folder
from gatebot.workspace.layout import MAX_MANIFEST_BYTES, PACKETS
from gatebot.workspace.privacy import rewrite


def set_status(folder: Folder, packet_id: str, status: str, sha256: str | None = None) -> bool:
    """Whether it was written. With `sha256`, only a manifest that has that hash is."""
    path = f"{PACKETS}/{packet_id}/{MANIFEST}"
    try:
        manifest = folder.read(path, MAX_MANIFEST_BYTES)
        fields = parse_object(manifest)
    except (FileNotFoundError, PacketError):
        # A folder that is gone or broken has no status to give.
        return False
    if sha256:
        import hashlib

        if sha256 != hashlib.sha256(manifest).hexdigest():
            return False
    rewrite(folder, path, dumps(with_status(fields, status)).encode())
    return True
