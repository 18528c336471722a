"""Other ways to write a program or an option, so that a rule needs only one."""

from collections.abc import Sequence

PROGRAMS = {
    "flyctl": "fly",
    "docker-compose": "docker",
    "podman": "docker",
    "podman-compose": "docker",
    "nerdctl": "docker",
    "tofu": "terraform",
    "terragrunt": "terraform",
    "oc": "kubectl",
    "netlify-cli": "netlify",
    "firebase-tools": "firebase",
    "eas-cli": "eas",
    "aws-cdk": "cdk",
    "sls": "serverless",
    "mariadb": "mysql",
    "mongo": "mongosh",
    "valkey-cli": "redis-cli",
    "python3": "python",
}
_FORCE = ("-f", "--force")
# By program, or by program and subcommand. The words of a group mean the same.
_OPTIONS: dict[str, list[tuple[str, ...]]] = {
    "rm": [("-r", "-R", "--recursive"), _FORCE],
    "chmod": [("-R", "--recursive")],
    "chown": [("-R", "--recursive")],
    "git": [_FORCE],
    "git push": [("-d", "--delete")],
    "git branch": [("-d", "--delete")],
    "git tag": [("-d", "--delete")],
    "docker down": [("-v", "--volumes")],
    "docker rm": [("-v", "--volumes"), _FORCE],
    "docker prune": [("-a", "--all"), _FORCE],
    "kubectl": [("-A", "--all-namespaces"), ("-n", "--namespace")],
    "terraform": [("-auto-approve", "--auto-approve"), ("destroy", "-destroy")],
    "vercel": [("--prod", "--production", "--target=production")],
    "rsync": [("--delete", "--del", "--delete-before", "--delete-during", "--delete-after")],
}


def usual_name(program: str) -> str:
    return PROGRAMS.get(program, program)


def implied_words(program: str, arguments: Sequence[str]) -> list[str]:
    """What the arguments also say, in other words. `program` is as it was written."""
    name = usual_name(program)
    given = set(arguments)
    for word in arguments:
        if word.startswith("-") and word[1:].isalpha():
            given.update(f"-{letter}" for letter in word[1:])
    implied = []
    if program.endswith("-compose"):
        implied.append("compose")
    if name == "git" and "push" in given:
        if any(word.startswith("+") for word in arguments):
            implied += _FORCE
        if any(word.startswith(":") and word != ":" for word in arguments):
            implied += ["-d", "--delete"]
    if name == "git" and "branch" in given:
        if "-D" in given:
            implied += ["-d", "--delete", *_FORCE]
        elif given & {"-d", "--delete"} and given & set(_FORCE):
            implied.append("-D")
    for key in (name, *(f"{name} {word}" for word in given)):
        for group in _OPTIONS.get(key, ()):
            if not given.isdisjoint(group):
                implied += group
    # As one cluster too, so that the rule "rm -rf" matches "rm -r -f".
    letters = "".join(word[1] for word in implied if len(word) == 2)
    return [*implied, f"-{letters}"] if letters else implied
