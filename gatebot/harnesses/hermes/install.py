"""The steps that give a Hermes profile the skill, the pre-run script and the job, or take them away."""

import os
import shlex
import site
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from gatebot.core.errors import GateError
from gatebot.harnesses.hermes.cron import cron_command, run_cron
from gatebot.harnesses.hermes.home import Hermes, Job, job_name
from gatebot.harnesses.steps import Step
from gatebot.workspace.layout import STATE

SKILL = "gatebot"
DEFAULT_MINUTES = 15

_MARK = "Written by `gatebot hermes install`, which replaces any edit."
_PROMPT = (
    "The owner has answered, or a packet needs mending. Follow the gatebot skill: run its inbox command and "
    'deal with each item under "Do now". Propose nothing new in this run. If nothing is left, reply [SILENT].'
)


@dataclass(frozen=True)
class Setup:
    hermes: Hermes
    workspace: Path

    @property
    def name(self) -> str:
        return job_name(self.workspace)

    @property
    def skill(self) -> Path:
        return self.hermes.home / "skills" / SKILL / "SKILL.md"

    @property
    def script(self) -> Path:
        return self.hermes.home / "scripts" / f"{self.name}.sh"

    @property
    def job(self) -> Job | None:
        return self.hermes.job_for(self.workspace)


def install_steps(setup: Setup, *, minutes: int | None, deliver: str | None, agent: str) -> list[Step]:
    workspace = f"--workspace={setup.workspace}"
    wake = ["inbox", "--wake", workspace, f"--hermes-home={setup.hermes.home}"]
    if agent:
        wake.append(f"--agent={agent}")
    script = _render("wake.sh.jinja", tidy=shlex.join(["tidy", workspace]), wake=shlex.join(wake))
    return [
        _file_step("the skill", setup.skill, _render("SKILL.md.jinja")),
        _file_step("the pre-run script", setup.script, script),
        _job_step(setup, minutes, deliver),
    ]


def uninstall_steps(setup: Setup) -> Iterator[Step]:
    """What another job uses stays."""
    others = [job for job in setup.hermes.jobs() if job.name != setup.name]
    if job := setup.job:
        command = cron_command(setup.hermes, "remove", job.id)
        remove = partial(run_cron, setup.hermes, command, lambda: setup.job != job)
        yield Step("remove", f"the job {setup.name}", remove)
    for what, path, users in (
        ("the pre-run script", setup.script, [job for job in others if job.script == setup.script.name]),
        ("the skill", setup.skill, [job for job in others if SKILL in (job.skills or ())]),
    ):
        if _is_ours(path) and users:
            yield Step("keep", f"{what} {path}, which the job {users[0].name} uses")
        elif _is_ours(path):
            yield Step("remove", f"{what} {path}", path.unlink)


def wake_setting(hermes: Hermes, job: Job) -> str:
    """The value of GATEBOT_ON_DECISION that runs this job."""
    return shlex.join(["env", f"HERMES_HOME={hermes.root}", *cron_command(hermes, "run", job.id)])


def bot_is_another_user(workspace: Path) -> bool:
    """As it is in Docker. Only the bot writes this file."""
    state = workspace / STATE
    return state.exists() and state.stat().st_uid != os.geteuid()


def gatebot_command() -> str:
    """Runs this gatebot whatever Hermes's PATH is, and keeps Hermes's modules and the workspace's out of it.

    Hermes 0.19.1 and 0.20.0 block a binary that is named by its path, and 0.18.2 takes `-E` for `-e`.
    """
    folder, python = os.path.split(sys.executable)
    return shlex.join(["env", f"PATH={folder}", *isolated_python(python)[1:], "-m", "gatebot"])


def isolated_python(python: str) -> list[str]:
    """An `env` command that starts it with only its own modules."""
    if Path(__file__).is_relative_to(site.getusersitepackages()):
        # -I would hide gatebot itself.
        return ["env", "PYTHONPATH=", "PYTHONHOME=", python, "-P"]
    return ["env", python, "-I"]


def _render(template: str, **values: str) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."), undefined=StrictUndefined, keep_trailing_newline=True
    )
    return environment.get_template(template).render(gatebot=gatebot_command(), mark=_MARK, **values)


def _is_ours(path: Path) -> bool:
    return path.is_file() and _MARK.encode() in path.read_bytes()


def _file_step(what: str, path: Path, text: str) -> Step:
    def write() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    data = text.encode(errors="surrogateescape")
    if not path.exists():
        return Step("write", f"{what} {path}", write)
    if not _is_ours(path):
        raise GateError(f"{path} was not written by gatebot. Move it away, and run this again.")
    return (
        Step("keep", f"{what} {path}")
        if path.read_bytes() == data
        else Step("update", f"{what} {path}", write)
    )


def _job_step(setup: Setup, minutes: int | None, deliver: str | None) -> Step:
    """A job that exists keeps its prompt, its other skills and whatever else was not asked for."""
    job = setup.job
    if job is None:
        minutes, deliver = minutes or DEFAULT_MINUTES, deliver or "local"
    # A bare "15m" would run only once.
    schedule = f"every {minutes}m" if minutes else None
    options = {"script": setup.script.name, "workdir": str(setup.workspace), "deliver": deliver}
    wanted = {name: value for name, value in (options | {"schedule_display": schedule}).items() if value}

    def is_right() -> bool:
        saved = setup.job
        has_skill = saved is not None and SKILL in (saved.skills or ())
        return has_skill and all(getattr(saved, name) == value for name, value in wanted.items())

    subject = f"the job {setup.name}, {schedule or (job and job.schedule_display)}"
    if is_right():
        return Step("keep", subject)
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    if job:
        arguments = [
            "edit",
            job.id,
            f"--add-skill={SKILL}",
            *([f"--schedule={schedule}"] if schedule else []),
        ]
    else:
        arguments = ["create", str(schedule), _PROMPT, f"--name={setup.name}", f"--skill={SKILL}"]
    command = cron_command(setup.hermes, *arguments, *flags)
    return Step("update" if job else "create", subject, partial(run_cron, setup.hermes, command, is_right))
