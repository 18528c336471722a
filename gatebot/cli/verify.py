"""Check the signatures and the numbering of a decisions.json. It exits 1 and names the first bad entry.

It cannot see that the end was cut off, so it prints the last entry's number and time.
Whoever can edit the file can also replace the key beside it. For proof, give --key a copy kept elsewhere.
"""

import os
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser
from gatebot.core.decision import DECISIONS
from gatebot.core.errors import GateError
from gatebot.core.text import decode
from gatebot.core.verification import is_public_key, verify
from gatebot.workspace.layout import PUBLIC_KEY


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Examples:\n  gatebot verify\n  gatebot verify copy.json --key public.key"
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="Default: the workspace's.")
    parser.add_argument("--key", help=f"A public key, or its file. Default: the workspace's {PUBLIC_KEY}.")
    parser.add_workspace()


def run(arguments: Arguments) -> None:
    workspace = Path(arguments.workspace or os.environ.get("GATEBOT_WORKSPACE") or ".").expanduser()
    file = arguments.file or workspace / DECISIONS
    data = file.read_bytes()
    if arguments.key is None:
        key = _read_key(_key_file(file.parent, workspace))
    elif is_public_key(arguments.key.strip()):
        key = arguments.key.strip()
    else:
        key = _read_key(Path(arguments.key))
    found = verify(data, key)
    if found.unverified:
        print(f"Unverified entries from before gatebot: {found.unverified:,}.")
    if found.last is None:
        print("There are no signed entries.")
        return
    print(f"Entries signed and in order: {found.signed:,}. The key is {key}")
    print(f"The last is number {found.last['seq']}, at {found.last['at_utc']}.")


def _key_file(*folders: Path) -> Path:
    for folder in folders:
        if (folder / PUBLIC_KEY).exists():
            return folder / PUBLIC_KEY
    raise GateError(f"There is no {PUBLIC_KEY} beside the file or in the workspace. Give --key.")


def _read_key(file: Path) -> str:
    try:
        key = decode(file.read_bytes()).strip()
    except (FileNotFoundError, UnicodeError):
        key = ""
    if not is_public_key(key):
        raise GateError(f"{file} is not a public key, or a file that holds one.")
    return key
