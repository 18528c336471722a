"""Reading a Hermes profile's own state. Nothing here changes it or runs Hermes."""

import os
import shlex
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError

from gatebot.core.errors import GateError
from gatebot.core.text import slug

DEFAULT_PROFILE = "default"
_PROFILES = "profiles"
# The gateway ticks once a minute; Hermes itself calls it stalled after this long.
_STALLED_AFTER = 200
# With the last two the work was done, and only the reply was not delivered.
_NOT_FAILED = (None, "", "ok", "delivery_failed", "delivery_queued")


class Job(BaseModel):
    id: str
    name: str | None = None
    enabled: bool = True
    schedule_display: str | None = None
    deliver: str | list[str] | None = None
    script: str | None = None
    workdir: str | None = None
    skills: list[str] | None = None
    last_status: str | None = None
    last_error: str | None = None

    @property
    def failure(self) -> str:
        """Why its last run failed, if it did."""
        if self.last_status in _NOT_FAILED:
            return ""
        return self.last_error or str(self.last_status)


class _Jobs(BaseModel):
    jobs: list[Job] = []


def job_name(workspace: Path) -> str:
    return f"gatebot-{slug(workspace.name, 30) or 'workspace'}-{zlib.crc32(bytes(workspace)):08x}"


@dataclass(frozen=True)
class Hermes:
    root: Path
    profile: str

    @property
    def home(self) -> Path:
        return self.root if self.profile == DEFAULT_PROFILE else self.root / _PROFILES / self.profile

    @property
    def default(self) -> "Hermes":
        return Hermes(self.root, DEFAULT_PROFILE)

    @property
    def profiles(self) -> list["Hermes"]:
        """This one, and then the others of its installation."""
        named = (Hermes(self.root, path.name) for path in sorted((self.root / _PROFILES).glob("*/")))
        return list(dict.fromkeys((self, self.default, *named)))

    @property
    def program(self) -> str:
        """How a command for this profile begins, whichever one is in use."""
        if self.profiles == [self.default]:
            return "hermes"
        return f"hermes --profile {shlex.quote(self.profile)}"

    @property
    def env(self) -> dict[str, str | None]:
        """Its `.env`, where TELEGRAM_BOT_TOKEN is its own bot's token."""
        return dotenv_values(self.home / ".env", encoding="utf-8-sig")

    @property
    def gateway_is_running(self) -> bool:
        heartbeat = self.home / "cron" / "ticker_heartbeat"
        return heartbeat.exists() and time.time() - heartbeat.stat().st_mtime < _STALLED_AFTER

    def jobs(self) -> list[Job]:
        path = self.home / "cron" / "jobs.json"
        try:
            return _Jobs.model_validate_json(path.read_text(encoding="utf-8-sig")).jobs
        except FileNotFoundError:
            return []
        except (ValidationError, UnicodeDecodeError):
            raise GateError(f"{path} is damaged. `hermes cron list` mends it or gives the cause.") from None

    def job_for(self, workspace: Path) -> Job | None:
        name = job_name(workspace.resolve())
        return next((job for job in self.jobs() if job.name == name), None)


def hermes_at(home: Path) -> Hermes:
    if home.parent.name == _PROFILES:
        return Hermes(home.parent.parent, home.name)
    return Hermes(home, DEFAULT_PROFILE)


def find_hermes(profile: str | None = None) -> Hermes:
    """The profile that `hermes` itself would use. If Hermes was never set up, its `home` does not exist."""
    home = Path(os.environ.get("HERMES_HOME", "").strip() or "~/.hermes").expanduser().absolute()
    if home.parent.name == _PROFILES:
        return Hermes(home.parent.parent, (profile or home.name).lower())
    active = home / "active_profile"
    profile = profile or (active.read_text(errors="replace").strip() if active.exists() else "")
    return Hermes(home, profile.lower() or DEFAULT_PROFILE)
