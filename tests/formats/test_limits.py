import os
import subprocess
import sys

import pytest

from tests.formats.samples import write_packet

MIB = 2**20
READ_UNDER_A_MEMORY_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (256 * 2**20,) * 2)
from datetime import UTC
from pathlib import Path
from gatebot.core.packet import Packet
from gatebot.folder import Folder
from gatebot.workspace.packets import Packets
print(Packets(Folder(Path(sys.argv[1])), UTC).read(Packet("p", "shop")).error or "accepted")
"""


def nested(levels, numbers=0):
    return b'{"summary":' + b"[" * (levels - 1) + b",".join([b"1"] * numbers) + b"]" * (levels - 1) + b"}"


def files(count, name="{}"):
    return {name.format(number): "x" for number in range(count)}


# The manifest, the files, sizes to stretch files to without using the disk, and the result.
PACKETS = {
    "a huge manifest": ({}, {}, {"manifest.json": 8 * 2**30}, "limit of 1 MiB"),
    "a byte over 1 MiB": (b"{}".ljust(MIB + 1), {}, {}, "limit of 1 MiB"),
    "33 levels": (nested(33), {}, {}, "summary: nested deeper than the limit of 32"),
    "half a million levels": (nested(500_000), {}, {}, "limit of 32"),
    "101 files": ({}, files(101), {}, "limit of 100 files"),
    "101 files in folders": ({}, files(101, "{}/file"), {}, "limit of 100 files"),
    "a file under 450 folders": ({}, {"d/" * 450 + "file": "x"}, {}, "limit of 32 folders"),
    "90,000 listed files": ({"files": ["a"] * 90_000}, {}, {}, "limit of 100 files"),
    "a thousand folders": ({}, files(60, "{}" + "/d" * 30), {}, "1,000 paths"),
    "99,000 nested numbers": (nested(32, 99_000), {}, {}, "accepted"),
    "a million digits": (b'{"amount":' + b"9" * 10**6 + b"}", {}, {}, "18 digits"),
    "a huge exponent": (b'{"amount":1e999999999}', {}, {}, "18 digits"),
    "an endless date": ({"deadline": "1 " * 500_000}, {}, {}, "write a date"),
    "a byte over 1 GiB": ({}, files(2), {"0": 2**29, "1": 2**29 + 1}, "limit of 1 GiB"),
    "a terabyte": ({}, files(1), {"0": 2**40}, "limit of 1 GiB"),
    "a file larger than memory": ({}, files(1), {"0": 300 * MIB}, "accepted"),
    "1 MiB of nested numbers": (nested(32, 500_000), {}, {}, "limit of 100,000"),
}


def lay_out(workspace, name):
    manifest, contents, sizes, result = PACKETS[name]
    folder = write_packet(workspace, manifest, contents)
    for path, size in sizes.items():
        os.truncate(folder / path, size)
    return result


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", PACKETS)
def test_each_limit_is_named_within_256_mib_of_memory(tmp_path, name):
    result = lay_out(tmp_path, name)
    child = subprocess.run(
        [sys.executable, "-c", READ_UNDER_A_MEMORY_CAP, tmp_path], capture_output=True, text=True
    )
    assert result in child.stdout, child.stderr


@pytest.mark.parametrize(
    ("manifest", "contents"),
    [(b"{}".ljust(MIB), {}), (nested(32), {}), ({}, files(100)), ({}, files(100, "{}/a/b/c/file"))],
    ids=["size", "nesting", "files", "files in folders"],
)
def test_a_packet_right_at_a_limit_is_accepted(read, manifest, contents):
    assert len(read(manifest, contents).content.files) == len(contents)
