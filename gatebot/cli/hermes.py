"""Set up Hermes Agent for a workspace. Run it as Hermes's user; it needs no token."""

import json

from gatebot.cli.installing import add_install_options, existing_workspace
from gatebot.cli.parser import Arguments, Parser, checked
from gatebot.client.client import Client
from gatebot.client.server_settings import server_for
from gatebot.core.errors import GateError
from gatebot.core.times import MINUTE, parse_duration
from gatebot.folder import Folder
from gatebot.harnesses.hermes.gateway import gateway_problems
from gatebot.harnesses.hermes.home import Hermes, Job, find_hermes
from gatebot.harnesses.hermes.install import (
    DEFAULT_MINUTES,
    Setup,
    bot_is_another_user,
    install_steps,
    uninstall_steps,
    wake_setting,
)
from gatebot.harnesses.steps import take_steps
from gatebot.workspace.wakes import write_wakes

_EXAMPLES = """\
Examples:
  gatebot hermes install --workspace ~/marketing
  gatebot hermes install --profile marketing --every 1h --dry-run"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_subcommands()
    install, uninstall = add("install", _install), add("uninstall", _uninstall)
    for command in (install, uninstall):
        add_install_options(command)
    install.epilog = _EXAMPLES
    install.add_argument(
        "--every",
        type=checked(_minutes),
        metavar="SPAN",
        help=f"How often to look. Default: {DEFAULT_MINUTES}m.",
    )
    install.add_argument(
        "--deliver", metavar="TARGET", help="Where Hermes sends each run's reply. Default: local."
    )
    install.add_argument("--agent", default="", metavar="NAME", help="Wake only for this agent's packets.")


def _minutes(text: str) -> int:
    minutes, seconds = divmod(parse_duration(text.lower().removeprefix("every ")), MINUTE)
    if seconds or not minutes:
        raise ValueError("give whole minutes, such as 15m or 2h")
    return int(minutes)


def _install(arguments: Arguments) -> None:
    """Add the skill, the pre-run script and the job that acts on answers. Safe to repeat."""
    workspace = Client(arguments.workspace).workspace
    if server_for(str(workspace)):
        raise GateError(
            "The skill and the job need the workspace's folder, so they do not work over GATEBOT_URL. "
            "Run this on the bot's machine, with --workspace. `gatebot hook install hermes` works here."
        )
    setup = Setup(_hermes(arguments.profile), existing_workspace(workspace))
    take_steps(
        install_steps(setup, minutes=arguments.every, deliver=arguments.deliver, agent=arguments.agent),
        arguments.dry_run,
    )
    hermes, job = setup.hermes, setup.job
    if job and not arguments.dry_run:
        # Whatever kept the job from working may be mended now, so it need not wait a day.
        write_wakes(Folder(setup.workspace), arguments.agent, {})
        print(f"Hermes lists it as job {job.id}.")
        _print_wake_setting(setup, job)
    if job and not job.enabled:
        print(f"The job is paused. Resume it with `{hermes.program} cron resume {job.id}`.")
    for problem in gateway_problems(hermes, setup.workspace):
        print(problem)
    if hermes.env.get("GATEBOT_TOKEN"):
        print(f"Remove GATEBOT_TOKEN from {hermes.home / '.env'}: the agent can read it there.")


def _print_wake_setting(setup: Setup, job: Job) -> None:
    if bot_is_another_user(setup.workspace):
        print("The bot runs in Docker or as another user, so it cannot start the job: the schedule does.")
        return
    print("To run it on each answer, give this setting to a bot that runs as this user, outside Docker:")
    print(f"  GATEBOT_ON_DECISION={json.dumps(wake_setting(setup.hermes, job), ensure_ascii=False)}")


def _uninstall(arguments: Arguments) -> None:
    """Remove what install added for this workspace."""
    setup = Setup(_hermes(arguments.profile), Client(arguments.workspace).workspace)
    steps = list(uninstall_steps(setup))
    if not setup.job:
        print(f"{setup.hermes.home} has no job for {setup.workspace}.")
    take_steps(steps, arguments.dry_run)


def _hermes(profile: str | None) -> Hermes:
    hermes = find_hermes(profile)
    if not hermes.root.is_dir():
        raise GateError(f"There is no Hermes in {hermes.root}. Run `hermes setup` first, or set HERMES_HOME.")
    if not hermes.home.is_dir():
        raise GateError(f"Hermes has no profile {hermes.profile}. `hermes profile list` shows those it has.")
    return hermes
