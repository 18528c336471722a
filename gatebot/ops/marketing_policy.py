"""The marketing package's policy.yaml, whose caps an owner may think that gatebot enforces."""

import json
import re
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.folder import Folder
from gatebot.store.home import Home
from gatebot.store.policy import load_policy

_FILE = "policy.yaml"
_MAX_BYTES = 2**18
# Two values are wanted, for advice only, so no YAML parser is needed.
_MONTHLY_CAP = r"""(?i)\bowner_monthly_cap["']?:[ \t]*["']?\$?(\d+(?:[,_]\d{3})*(?:\.\d+)?)"""
_OTHER_CAP = r"""(?i)\blifetime_budget["']?:[ \t]*["']?\$?\d"""
_CURRENCY = r"""(?im)^["']?currency["']?:[ \t]*["']?([a-z]{3})\b"""


def unenforced_caps_notice(home: Home, workspace: Path, name: str = "", is_alone: bool = True) -> str | None:
    """`is_alone`: the bot has no other workspace, which `[caps]` would limit too."""
    try:
        text = Folder(workspace).read(_FILE, _MAX_BYTES).decode("utf-8-sig", "replace")
    except (GateError, OSError):
        return None
    text = re.sub("#.*", "", text)
    monthly = re.search(_MONTHLY_CAP, text)
    if not (monthly or re.search(_OTHER_CAP, text)) or load_policy(home.actions).caps_for(name):
        return None
    currency = re.search(_CURRENCY, text)
    code = currency[1].upper() if currency else "USD"
    amount = re.sub(r"[,_]|^0+(?=\d)", "", monthly[1]) if monthly else "AMOUNT"
    table = "caps" if is_alone else f"workspaces.{json.dumps(name, ensure_ascii=False)}.caps"
    return (
        f"The caps in {workspace / _FILE} are not enforced: the agent can edit that file, and gatebot has "
        f"no caps here. To enforce a monthly one, add these lines to {home.actions} and restart the bot:\n"
        f"[{table}]\n{code} = {{ monthly = {amount} }}"
    )
