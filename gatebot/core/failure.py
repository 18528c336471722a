"""Whether an error shows that a call failed, or only that the harness never learnt how it ended."""

import re

_TIMED_OUT = 124
# What a shell gives for a command that a signal ended.
_KILLED = range(129, 160)
_NO_ANSWER = re.compile(
    r"(?i)timed[ -]?out|timeout|deadline exceeded|no response|interrupt|abort|cancel|disconnect"
    r"|connection (was )?(closed|lost|reset)|transport|socket hang|ECONNRESET|broken pipe"
    r"|(Closed|Broken)Resource"
)


def command_failure(exit_code: int, output: str) -> str:
    """The outcome, "failed" or "unknown"."""
    if exit_code == _TIMED_OUT or exit_code in _KILLED or exit_code < 0 or "timed out" in output.lower():
        return "unknown"
    return "failed"


def tool_failure(error: str) -> str:
    """The same, for a tool. A harness gives the tool's own error and a lost reply alike, as text."""
    return "unknown" if _NO_ANSWER.search(error) else "failed"
