"""Checks on the agent's side: its check-ins, and Hermes."""

import shlex
import time
from collections.abc import Iterator
from pathlib import Path

from gatebot.core.text import one_line
from gatebot.core.times import DAY, span_text
from gatebot.folder import Folder
from gatebot.harnesses.hermes.gateway import gateway_problems
from gatebot.harnesses.hermes.home import Hermes, Job, find_hermes
from gatebot.ops.doctor.finding import Finding, fail, ok, warn
from gatebot.settings import Settings
from gatebot.workspace.check_ins import check_ins
from gatebot.workspace.wakes import Stall, stalls, still_stalled

_GROUP = (
    "If it is a service of another user, such as Hermes's gateway, it gets the workspace's group only "
    "after `sudo systemctl restart user@UID.service`, or a reboot."
)


def check_agents(settings: Settings, workspace: Path) -> Iterator[Finding]:
    now = time.time()
    agents = check_ins(Folder(workspace))
    if not agents:
        yield warn("Agent", f"No agent has checked in. Have each run begin with `gatebot inbox`. {_GROUP}")
    for agent in agents:
        seen = f'"{agent.agent}" last checked in {span_text(now - agent.at)} ago.'
        if agent.is_overdue(now, settings.remind_after or DAY):
            yield warn("Agent", f"{seen} See that its scheduler still runs it. {_GROUP}")
        else:
            yield ok("Agent", seen)
    for stall in _standing_stalls(workspace):
        yield warn("Agent", _stall_text(stall))


def _standing_stalls(workspace: Path) -> list[Stall]:
    folder = Folder(workspace)
    return still_stalled(folder, stalls(folder), time.time())


def _stall_text(stall: Stall) -> str:
    cause = "Its scheduler gave no error: read the output of its runs."
    if stall.wakes.error:
        cause = f"Its last run failed: {stall.wakes.error}"
    return (
        f'"{stall.agent}" was woken {stall.wakes.in_vain} times for {one_line(stall.packet_id, 60)}, '
        f"and nothing moved, so it is now woken once a day. {cause} "
        "Once that is mended, run the agent by hand or, for Hermes, repeat `gatebot hermes install`."
    )


def check_hermes(settings: Settings, profile: str | None) -> Iterator[Finding]:
    hermes = find_hermes(profile)
    if not hermes.home.is_dir():
        yield ok("Hermes", f"Not checked: this user has no {hermes.home}.")
        return
    problems = list(filter(None, (_shared_token(settings, one) for one in hermes.profiles)))
    yield from problems or [ok("Hermes", "It does not share gatebot's token.")]


def check_hermes_job(workspace: Path, profile: str | None) -> Iterator[Finding]:
    hermes = find_hermes(profile)
    if not hermes.home.is_dir():
        return
    for one in [hermes] if profile else hermes.profiles:
        if job := one.job_for(workspace):
            yield from _check_job(one, job, workspace)
            return
    option = f" --profile {shlex.quote(profile)}" if profile else ""
    install = f"gatebot hermes install{option} --workspace {shlex.quote(str(workspace))}"
    yield warn("Hermes job", f"None acts on this workspace's answers. Run: {install}")


def _shared_token(settings: Settings, hermes: Hermes) -> Finding | None:
    bot_id = settings.token.get_secret_value().partition(":")[0] if settings.token else None
    # A bot keeps its id when its token is renewed, and the two programs would still fight over it.
    names = [name for name, value in hermes.env.items() if (value or "").startswith(f"{bot_id}:")]
    if "TELEGRAM_BOT_TOKEN" in names:
        return fail(
            "Hermes",
            f"Its profile {hermes.profile} uses the same Telegram bot, and would swallow your taps. "
            "Make a bot for gatebot alone with @BotFather (/newbot).",
        )
    if names:
        return fail(
            "Hermes",
            f"{names[0]} in {hermes.home / '.env'} gives the agent gatebot's token. "
            "Remove that line, and renew the token with @BotFather (/revoke).",
        )
    return None


def _check_job(hermes: Hermes, job: Job, workspace: Path) -> list[Finding]:
    problems = list(gateway_problems(hermes, workspace))
    if not job.enabled:
        problems.append(f"{job.name} is paused. Run: {hermes.program} cron resume {job.id}")
    if job.failure:
        problems.append(
            f"Its last run failed: {one_line(job.failure, 600)}. "
            f"Mend that, then run: {hermes.program} cron run {job.id}"
        )
    if problems:
        return [warn("Hermes job", problem) for problem in problems]
    if _standing_stalls(workspace):
        # Hermes calls a skipped tick ok. The check of the agent has the truth.
        return []
    return [ok("Hermes job", f"{job.name} runs {job.schedule_display}.")]
