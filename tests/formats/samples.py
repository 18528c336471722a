"""Packets on disk, and seeded strategies for what agents and owners write."""

import json
from pathlib import Path
from zoneinfo import ZoneInfo

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from gatebot.core.jsontext import parse_object
from gatebot.core.manifest import Manifest
from gatebot.core.packet import Packet
from gatebot.folder import Folder
from gatebot.workspace.packets import Packets

ROOT = Path(__file__).parents[2]
BERLIN = ZoneInfo("Europe/Berlin")
CASES = json.loads(Path(__file__).with_name("manifests.json").read_bytes())["cases"]

seeded = settings(settings.get_profile("seeded"), max_examples=150, suppress_health_check=list(HealthCheck))

AWKWARD = (
    *("<b>", "</blockquote>", "&amp;", "&", '"', "{{ 7*7 }}", "/help", " ", "\n", "\r", "\r\n", "\t", "\0"),
    *(
        "\u202e",
        "\u200b",
        "\u200d",
        "\ufe0f",
        "a\u030a",
        "\u030a",
        "\u00a0",
        "👩\u200d💻",
        "😀",
        "秋",
        "word",
    ),
)
words = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=6).map("".join)


def parse(**fields):
    return Manifest.parse(parse_object(json.dumps(fields)), BERLIN)


def write_packet(workspace, manifest, files=None):
    """Writes packets/p from bytes, or from a value to save as JSON."""
    folder = workspace / "packets/p"
    folder.mkdir(parents=True, exist_ok=True)
    text = manifest if isinstance(manifest, bytes) else json.dumps(manifest).encode()
    for name, content in {**(files or {}), "manifest.json": text}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_case(workspace, case):
    manifest = case["manifest_text"].encode() if "manifest_text" in case else case["manifest"]
    write_packet(workspace, manifest, case.get("files"))


def read_packet(workspace, packet_id="p"):
    return Packets(Folder(workspace), BERLIN).read(Packet(packet_id, "shop"))
