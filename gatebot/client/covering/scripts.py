"""The scripts that a command names in its folder, and the variables that it or they read."""

import hashlib
import os
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from gatebot.client.covering.facts import fact
from gatebot.core.errors import GateError

_MAX_SCRIPTS = 20
_LARGEST_SHOWN = 2**20
_CODE = re.compile(r".*\.(sh|bash|zsh|fish|py|rb|pl|php|lua|[cm]?[jt]s|r|ps1|sql|awk|tcl|mk)", re.IGNORECASE)
_INTERPRETER = re.compile(r"(.*/)?(\.|source|[a-z]{0,2}sh|(python|node|perl|ruby|php|deno|bun)[\d.]*)")
# As shells, Python, Node, Ruby, Perl and PHP spell it.
_READ = re.compile(
    r"""(?:\$\{?[!#]?|\b(?:environ|env|getenv|ENV)(?:\.get|\.fetch)?\s*[.\[({]\s*["']?)([A-Za-z_]\w*)"""
)
# Programs read these by themselves, to choose what they act on. In CI, the commit is what gets deployed.
_CHOOSERS = re.compile(
    r"AWS_(DEFAULT_)?(PROFILE|REGION)|AWS_ENDPOINT_URL|KUBECONFIG|HELM_(KUBECONTEXT|NAMESPACE)"
    r"|TF_(WORKSPACE|VAR_\w+|CLI_ARGS\w*)|PULUMI_STACK|DOCKER_(HOST|CONTEXT)|COMPOSE_(FILE|PROJECT_NAME)"
    r"|CLOUDSDK_(CORE_PROJECT|ACTIVE_CONFIG_NAME)|GOOGLE_CLOUD_PROJECT|(AZURE|ARM)_SUBSCRIPTION_ID"
    r"|DATABASE_URL|PG(HOST|PORT|DATABASE|SERVICE)|MYSQL_HOST|(NODE|RAILS|APP|MIX)_ENV|DJANGO_SETTINGS_MODULE"
    r"|(FLY|HEROKU)_APP|VERCEL_PROJECT_ID|NETLIFY_SITE_ID|CLOUDFLARE_ACCOUNT_ID|GH_(REPO|HOST)|GIT_DIR"
    r"|GITHUB_SHA|CI_COMMIT_SHA|CIRCLE_SHA1|BUILDKITE_COMMIT"
    r"|ANSIBLE_INVENTORY|TWINE_REPOSITORY(_URL)?|(?i:npm_config_registry)"
)
# These differ between two tries of one command.
_PASSING = re.compile(
    r"_|(OLD)?PWD|SHLVL|SHELL|PATH|HOME|USER|LOGNAME|HOSTNAME|TERM|TMPDIR|LANG|LC_\w+|COLUMNS|LINES|SSH_\w+"
    r"|BASH\w*|GATEBOT_\w+|INVOCATION_ID|RUNNER_(TEMP|NAME|TRACKING_ID)"
    r"|GITHUB_(RUN_\w+|ACTION|OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|CI_(JOB|PIPELINE|RUNNER)_\w+"
    r"|(BUILDKITE_|CIRCLE_)?(BUILD|JOB|WORKFLOW)_(ID|NUM|NUMBER|URL|TAG)"
)


def scripts_named(argv: Sequence[str], folder: str) -> dict[str, str | None]:
    """Each full path with its text, or None for a program that cannot be read. `sh -c` is looked into."""
    words = [word for argument in argv for word in (argument, *re.split(r"""[\s;&|()<>'"=]+""", argument))]
    modules = [name.replace(".", "/") for before, name in pairwise(words) if before == "-m" and name != "-m"]
    words += [path for module in modules for path in (f"{module}.py", f"{module}/__main__.py")]
    scripts: dict[str, str | None] = {}
    is_after_interpreter = False
    for word in words:
        path = os.path.normpath(os.path.join(folder, word))
        is_there = "\0" not in word and path.startswith(os.path.join(folder, "")) and os.path.isfile(path)
        is_script = is_there and (is_after_interpreter or _CODE.fullmatch(path) or os.access(path, os.X_OK))
        if is_script and path not in scripts:
            scripts[path] = _text(path) if len(scripts) < _MAX_SCRIPTS else None
        if word and not word.startswith("-") and (is_there or " " not in word):
            is_after_interpreter = bool(_INTERPRETER.fullmatch(word))
    return scripts


def variables_read(texts: Sequence[str]) -> list[tuple[str, str]]:
    read = {name for text in texts for name in _READ.findall(text)}
    return [
        fact(name, value)
        for name, value in sorted(os.environ.items())
        if _CHOOSERS.fullmatch(name) or (name in read and not _PASSING.fullmatch(name))
    ]


def file_hash(path: str) -> str:
    if not os.path.isfile(path):
        raise GateError(f"--file: {path} does not exist, or is not a plain file.")
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _text(path: str) -> str | None:
    if os.path.getsize(path) > _LARGEST_SHOWN:
        return None
    text = Path(path).read_text(errors="replace")
    return None if "\0" in text else text
