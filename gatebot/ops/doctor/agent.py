"""Checks on the agent's side: its check-ins, and Hermes."""

import shlex
import time
from collections.abc import Iterator
from pathlib import Path

from gatebot.core.text import one_line
from gatebot.core.times import DAY, span_text
from gatebot.folder import Folder
from gatebot.harnesses.hermes.home import Hermes, find_hermes
from gatebot.ops.doctor.finding import Finding, fail, ok, warn
from gatebot.settings import Settings
from gatebot.workspace.check_ins import check_ins


def check_agents(settings: Settings, workspace: Path) -> Iterator[Finding]:
    now = time.time()
    agents = check_ins(Folder(workspace))
    if not agents:
        yield warn("Agent", "No agent has checked in. Have each run begin with `gatebot inbox`.")
    for agent in agents:
        seen = f'"{agent.agent}" last checked in {span_text(now - agent.at)} ago.'
        if agent.is_overdue(now, settings.remind_after or DAY):
            yield warn("Agent", f"{seen} See that its scheduler still runs it.")
        else:
            yield ok("Agent", seen)


def check_hermes(settings: Settings, profile: str | None) -> Iterator[Finding]:
    hermes = find_hermes(profile)
    if not hermes.home.is_dir():
        yield ok("Hermes", f"Not checked: this user has no {hermes.home}.")
        return
    yield _token(settings, hermes)


def check_hermes_job(workspace: Path, profile: str | None) -> Iterator[Finding]:
    hermes = find_hermes(profile)
    if hermes.home.is_dir():
        yield _job(hermes, workspace, f" --profile {profile}" if profile else "")


def _token(settings: Settings, hermes: Hermes) -> Finding:
    bot_id = settings.token.get_secret_value().partition(":")[0] if settings.token else None
    # A bot keeps its id when its token is renewed, and the two programs would still fight over it.
    names = [name for name, value in hermes.env.items() if (value or "").startswith(f"{bot_id}:")]
    if "TELEGRAM_BOT_TOKEN" in names:
        return fail(
            "Hermes",
            "It uses the same Telegram bot, and would swallow your taps. "
            "Make a bot for gatebot alone with @BotFather (/newbot).",
        )
    if names:
        return fail(
            "Hermes",
            f"{names[0]} in {hermes.home / '.env'} gives the agent gatebot's token. "
            "Remove that line, and renew the token with @BotFather (/revoke).",
        )
    return ok("Hermes", "It does not share gatebot's token.")


def _job(hermes: Hermes, workspace: Path, profile: str) -> Finding:
    job = hermes.job_for(workspace)
    if job is None:
        install = f"gatebot hermes install{profile} --workspace {shlex.quote(str(workspace))}"
        return warn("Hermes job", f"None acts on this workspace's answers. Run: {install}")
    if not job.enabled:
        return warn("Hermes job", f"{job.name} is paused. Run: hermes{profile} cron resume {job.id}")
    if not hermes.gateway_is_running:
        return warn(
            "Hermes job", f"The gateway, which fires it, is not running. Run: hermes{profile} gateway install"
        )
    if job.last_status == "error":
        return warn(
            "Hermes job",
            f"Its last run failed: {one_line(job.last_error or '', 200)}. "
            f"Mend that, then run: hermes{profile} cron run {job.id}",
        )
    return ok("Hermes job", f"{job.name} runs {job.schedule_display}.")
