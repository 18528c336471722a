"""Each reader beside the manifest's, at and past its limit, under the same memory cap."""

import subprocess
import sys

import pytest

PRELUDE = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (256 * 2**20,) * 2)
from pathlib import Path
root = Path(sys.argv[1])
"""
REPORTS = """
import os
from gatebot.folder import Folder
from gatebot.workspace.reports import read_report
from gatebot.workspace.requests import MAX_REQUEST_BYTES, request_path
path = root / request_path("a", "report")
path.parent.mkdir(parents=True)
def read(text, size=None):
    path.write_text(text)
    os.truncate(path, size or len(text))
    return bool(read_report(Folder(root), "a"))
report = '{"approval": "a"}'
"""
RICH = """
from gatebot.telegram.inbound.reading.content import read_content
def read(text, depth=0):
    for _ in range(depth):
        text = {"type": "bold", "text": text}
    loss = read_content({"rich_message": {"blocks": [{"type": "paragraph", "text": text}]}}).loss
    return loss.name if loss else "read"
"""
AMOUNTS = """
from decimal import Decimal
from gatebot.telegram.inbound.reading.amounts import names_another_amount, read_amount, read_positions
"""
PREVIEWS = """
from gatebot.core.secrets import mask
from gatebot.telegram.previews import MAX_CHARACTERS, preview
def read(path, text):
    return bool(preview(path, text, mask))
"""
RULES = """
from gatebot.client.call_rules.file import load_rules
from gatebot.core.errors import GateError
def read(text):
    (root / "calls.toml").write_text(text)
    try:
        return bool(load_rules(root))
    except GateError as error:
        return str(error)
"""
COMMANDS = """
from gatebot.client.call_rules.file import load_rules
def read(text):
    return load_rules(root).judge_command(text, "/").verdict.name
"""
# How to call each reader, and what each call must give.
READERS = {
    "reports": (
        REPORTS,
        {
            "read(report.ljust(MAX_REQUEST_BYTES))": "True",
            "read(report.ljust(MAX_REQUEST_BYTES + 1))": "False",
            "read(report, 2**33)": "False",
            "read('[' * 60_000)": "False",
        },
    ),
    "rich messages": (
        RICH,
        {
            "read('a' * 32_768)": "read",
            "read('a' * 10**7)": "TOO_LARGE",
            "read([{}] * 10**6)": "TOO_LARGE",
            "read('a', depth=5000)": "TOO_LARGE",
        },
    ),
    "typed amounts": (
        AMOUNTS,
        {
            "bool(read_amount('ok ' * 26 + '80'))": "True",
            "bool(read_amount('ok ' * 26 + '800'))": "False",
            "bool(read_amount('9' * 10**7))": "False",
            "read_positions('1,' * 10**6)": "()",
            "names_another_amount('1.' * 50_000, Decimal(1), 'USD')": "True",
            "names_another_amount('a' * 100_000, Decimal(1), 'USD')": "False",
        },
    ),
    "previews": (
        PREVIEWS,
        {
            "read('a.txt', 'a ' * (MAX_CHARACTERS // 2))": "True",
            "read('a.txt', 'a ' * (MAX_CHARACTERS // 2 + 1))": "True",
            "read('a.html', '<b>a' * 8001)": "True",
            "read('a.md', '*[a ' * 30_000)": "True",
            "read('a.csv', 'a,' * 60_000)": "True",
            "read('a.json', '[' * 120_000)": "True",
        },
    ),
    "calls.toml": (
        RULES,
        {
            "read('[ask]'.ljust(2**16))": "True",
            "read('#' * 10**7)": "at most 64 KiB",
            "read('a = ' + '[' * 60_000)": "nested too deeply",
            "read('a.' * 30_000 + 'a = 1')": "more than 32 parts",
            """read('"a" . ' * 10_000 + 'a = 1')""": "more than 32 parts",
            "read(''.join(f'k{n}' + '.a' * 31 + '=1\\n' for n in range(900)))": "no such key",
            "read('[' + 'a.' * 30_000 + 'a]')": "more than 32 parts",
        },
    ),
    "shell commands": (
        COMMANDS,
        {
            "read('echo git push' + ' a' * 20_000)": "PASS",
            "read('echo git push' + ' a' * 500_000)": "ASK",
            "read('echo git push;' * 501)": "ASK",
            "read('$(' * 20_000 + 'git push')": "ASK",
            "read('eval ' * 9000 + 'git push')": "ASK",
        },
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", READERS)
def test_each_reader_keeps_to_its_limit_within_256_mib_of_memory(tmp_path, name):
    setup, calls = READERS[name]
    code = PRELUDE + setup + "".join(f"print({call})\n" for call in calls)
    child = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert (child.returncode, child.stderr) == (0, "")
    for (call, expected), found in zip(calls.items(), child.stdout.splitlines(), strict=True):
        assert expected in found, call
