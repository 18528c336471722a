"""What each `git push` in a command would send, and where. Git is only asked, and no network is used."""

import hashlib
import os
import subprocess
from collections.abc import Iterator, Sequence

from gatebot.client.call_rules.script import read_script
from gatebot.client.call_rules.words import git_subcommand, is_known, program_of
from gatebot.client.covering.facts import child_environment
from gatebot.core.call import ANCESTOR_DIGITS, Push
from gatebot.core.secrets import mask
from gatebot.core.text import one_line

_WITH_A_VALUE = ("-o", "--push-option", "--receive-pack", "--exec", "--repo")
_WHOLE_SETS = {"--all": "refs/heads", "--branches": "refs/heads", "--mirror": "refs", "--tags": "refs/tags"}
_COMMITS_SHOWN = 10
# A standing approval covers a push that is at most this many commits further on.
_ANCESTORS = 200
_UNKNOWN = Push("an unknown remote", "an unknown branch", "", "I could not work out what this pushes.")


def pushes_in(command: str, folder: str) -> tuple[Push, ...]:
    if "push" not in command:
        return ()
    pushes: list[Push] = []
    here = folder
    for words in read_script(command.replace("\\\n", ""), {"git"}).commands:
        if words[0] in ("cd", "pushd"):
            here = os.path.join(here, os.path.expanduser(words[-1] if words[1:] else "~"))
        elif program_of(words[0]) == "git" and git_subcommand(words[1:]) == "push":
            at = list(words).index("push")
            # A subshell's `cd` may have ended by now.
            for place in dict.fromkeys([here, folder] if "(" in command else [here]):
                pushes += _Repository(place, words[1:at]).pushes(words[at + 1 :])
    return tuple(dict.fromkeys(pushes))


class _Repository:
    def __init__(self, folder: str, options: Sequence[str]) -> None:
        """`options` are those before the subcommand. Only those that choose the repository are passed on."""
        self._start = ["git", "-C", folder]
        for before, word in zip(["", *options], options, strict=False):
            if before in ("-C", "--git-dir"):
                self._start += [before, os.path.expanduser(word)]
            elif word.startswith("--git-dir="):
                self._start.append(word)

    def pushes(self, arguments: Sequence[str]) -> Iterator[Push]:
        if not self._git("rev-parse", "--git-dir"):
            yield _UNKNOWN
            return
        pairs = zip(["", *arguments], arguments, strict=False)
        named = [word for before, word in pairs if not word.startswith("-") and before not in _WITH_A_VALUE]
        head = self._git("symbolic-ref", "-q", "HEAD")
        usual, _, tracked = self._git(
            "for-each-ref", "--format=%(push:remotename) %(push)", head or "none"
        ).partition(" ")
        remote = named[0] if named else usual or "origin"
        if not is_known(remote):
            yield _UNKNOWN
            remote = usual or "origin"
        address = mask(" ".join(self._git("remote", "get-url", "--push", "--all", remote).split()) or remote)
        sets = [_WHOLE_SETS[word] for word in arguments if word in _WHOLE_SETS]
        for refs in sets:
            yield self._whole_set(address, refs)
        if not named[1:] and not sets:
            branch = tracked.removeprefix(f"refs/remotes/{remote}/") if remote == usual else ""
            yield self._one(remote, address, "HEAD", branch or head)
        is_deletion = "--delete" in arguments or "-d" in arguments
        for refspec in named[1:]:
            source, _, target = refspec.lstrip("+").partition(":")
            if not is_known(refspec):
                yield _UNKNOWN
                source = target = "HEAD"
            if is_deletion or not source:
                yield Push(address, target or source, "", "It is deleted there.")
            elif "*" in source:
                yield self._whole_set(address, source)
            else:
                target = target or source
                yield self._one(remote, address, source, head if target in ("HEAD", "@") else target)

    def _one(self, remote: str, address: str, source: str, target: str) -> Push:
        branch = target.removeprefix("refs/heads/") or "HEAD"
        commit = self._git("rev-parse", "-q", "--verify", "--end-of-options", f"{source}^{{commit}}")
        if not commit:
            return Push(address, branch, "", "It is not there yet.")
        listing = ("log", "--no-show-signature", "--format=%h %s", commit)
        lines = self._git(*listing, "--not", f"--remotes={remote}").splitlines()
        log = (
            _listed(lines)
            if lines
            else f"{one_line(self._git(*listing, '-1'), 100)} (no new commit, as far as Git here knows)"
        )
        ancestors = self._git("rev-list", f"-{_ANCESTORS}", commit).split()
        return Push(address, branch, commit, log, " ".join(one[:ANCESTOR_DIGITS] for one in ancestors))

    def _whole_set(self, address: str, refs: str) -> Push:
        listing = self._git(
            "for-each-ref", "--sort=-creatordate", "--format=%(objectname) %(refname:short)", refs
        )
        lines = [f"{line[:7]} {line.partition(' ')[2]}" for line in listing.splitlines()]
        digest = hashlib.sha256(listing.encode()).hexdigest()
        return Push(address, f"all of {refs}", digest, _listed(lines), digest[:ANCESTOR_DIGITS])

    def _git(self, *arguments: str) -> str:
        """Empty if Git fails, or is not there."""
        try:
            ended = subprocess.run(
                [*self._start, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                env=child_environment(),
                check=False,
            )
        except (OSError, ValueError):
            return ""
        return "" if ended.returncode else ended.stdout.strip()


def _listed(lines: list[str]) -> str:
    shown = [one_line(line, 100) for line in lines[:_COMMITS_SHOWN]]
    if len(lines) > _COMMITS_SHOWN:
        shown.append(f"and {len(lines) - _COMMITS_SHOWN:,} more")
    return "\n".join(shown)
