"""What a program in another language, given on the command line, may start."""

import re

_STARTS_A_PROCESS = (
    r"subprocess|child_process|\b(?:system|[pP]open|shell_exec|passthru|qx|spawn\w*|exec[SFvl]\w*)\b"
    r"|\brun\(\[|\bexec\(|Deno\.Command|\| *(?:getline|\"(?:ba)?sh\")"
)
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`"""


def without_long_strings(code: str) -> str:
    """Those hold the text of a file that is being edited, unless they are given to be run."""
    long_string = r"""(?s)((?:execute\w*|run|system)\(\s*f?)?(\"{3}|'{3})(.*?)\2"""
    return re.sub(long_string, lambda found: f'{found[1]}"{found[3].strip()}"' if found[1] else '""', code)


def commands_in(code: str) -> list[str]:
    """Each string, and each row of strings, of a program that starts others."""
    code = without_long_strings(code)
    if not re.search(_STARTS_A_PROCESS, code):
        return []
    commands = []
    for row in re.finditer(rf"(?:{_STRING})(?:\s*,[\s\[]*(?:{_STRING}|[\w.]+(?=\s*[,\]])))*", code):
        parts = re.findall(rf"{_STRING}|[\w.]+", row[0])
        commands.append(" ".join(part[1:-1] if part[0] in "\"'`" else '"$value"' for part in parts))
    return commands
