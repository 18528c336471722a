"""Whether deleting a path loses anything: scratch, and what a build makes again, are no loss."""

import os
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath

from gatebot.client.call_rules.changes import expanded
from gatebot.client.call_rules.paths import is_inside
from gatebot.client.call_rules.words import is_known

# Only tools make these, wherever they are.
_GENERATED = (
    "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox",
    ".nox", ".venv", "venv", "*.egg-info", "htmlcov", ".coverage", ".next", ".nuxt", ".svelte-kit",
    ".turbo", ".vite", ".astro", ".angular", ".expo", ".parcel-cache", ".docusaurus", ".nyc_output",
    ".dart_tool", "DerivedData", "*.pyc", "*.pyo", "*.o", "*.class", "*.tsbuildinfo", ".DS_Store",
    ".eslintcache", "cmake-build-*",
)  # fmt: skip
# People use these names too, so they count only in the project, and only if Git does not track them.
_BUILT = (
    "build", "_build", ".build", "dist", "dist-*", "out", ".output", "target", "obj", "coverage", "_site",
    ".cache", ".gradle", "Pods", "tmp", ".tmp", "test-results", "playwright-report", "storybook-static",
    "*.log", "*.tmp", "*.orig", "*.rej",
)  # fmt: skip
_PRECIOUS = (
    ".env", ".env.local", ".env.prod*", "*.db", "*.sqlite", "*.sqlite3", "*.tfstate", "*.pem", "*.key",
    ".bashrc", ".zshrc", ".profile", ".gitconfig",
)  # fmt: skip


class Place:
    """Where a command runs. `start` is the call's folder, and `kept` are folders that are never scratch."""

    def __init__(
        self, start: str, folders: Iterable[str], kept: Sequence[str], is_allowed: Callable[[str], bool]
    ) -> None:
        self._folders = folders
        self._project = _project_of(os.path.realpath(start))
        self._kept = [self._project, *(os.path.realpath(expanded(path)) for path in ("~", *kept))]
        self._is_allowed = is_allowed

    def paths(self, word: str) -> list[str]:
        return [os.path.realpath(os.path.join(folder, expanded(word))) for folder in self._folders]

    def is_disposable(self, word: str) -> bool:
        if not word or not is_known(word):
            return not word
        # A pattern such as ".*" can match "..".
        if any(part == ".." or part.startswith((".*", ".?", ".[")) for part in word.split("/")):
            return False
        return all(
            self._is_allowed(path) or self._is_scratch(path) or self._is_made_again(path)
            for path in self.paths(word)
        )

    def is_elsewhere(self, word: str) -> bool:
        return is_known(word) and any(
            is_known(path) and not is_inside(path, self._project) for path in self.paths(word)
        )

    def exists(self, word: str) -> bool:
        return any(map(os.path.exists, self.paths(word)))

    def _is_scratch(self, path: str) -> bool:
        roots = {os.path.realpath(root) for root in ("/tmp", "/var/tmp", os.environ.get("TMPDIR") or "/tmp")}
        # A project may itself lie in the temporary folder.
        for kept in self._kept:
            if (
                kept != "/"
                and kept not in roots
                and (is_inside(path, kept) or fnmatchcase(kept, f"{path}/*"))
            ):
                return False
            if fnmatchcase(kept, path):
                return False
        inside = [path[len(root) + 1 :] for root in roots if is_inside(path, root)]
        return is_known(path) and any(rest.partition("/")[0].strip("*?") for rest in inside)

    def _is_made_again(self, path: str) -> bool:
        if not is_inside(path, self._project) or self._project == "/":
            return _has_name(os.path.basename(path), _GENERATED)
        parts = PurePath(path).relative_to(self._project).parts
        if any(_has_name(part, _GENERATED) for part in parts):
            return True
        is_built = any(_has_name(part, _BUILT) for part in parts) and not {"src", ".git"} & set(parts[:-1])
        return is_built and not _is_tracked(path, self._project)


def is_generated(pattern: str) -> bool:
    return _has_name(pattern, _GENERATED)


def is_precious(word: str) -> bool:
    """A single file that Git does not usually keep."""
    return _has_name(os.path.basename(word), _PRECIOUS) or (".git/" in word and not word.endswith(".lock"))


def _has_name(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _project_of(folder: str) -> str:
    for above in (PurePath(folder), *PurePath(folder).parents):
        if os.path.exists(above / ".git"):
            return str(above)
    return folder


def _is_tracked(path: str, project: str) -> bool:
    if not os.path.exists(os.path.join(project, ".git")):
        return False
    import subprocess

    command = ["git", "-C", project, "-c", "core.fsmonitor=", "ls-files", "--", path]
    try:
        return bool(subprocess.run(command, capture_output=True, timeout=2, check=False).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return True
