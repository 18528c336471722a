"""calls.toml: which calls ask, and which are refused."""

from gatebot.client.call_rules.file import RULES_FILE, default_rules, load_rules
from gatebot.client.call_rules.rules import Verdict

__all__ = ["RULES_FILE", "Verdict", "default_rules", "load_rules"]
