"""Settings: from the environment, then --env-file, then HOME/.env."""

import io
import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from dotenv.parser import parse_stream
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, SecretStr, ValidationError
from tzlocal import get_localzone_name

from gatebot.core.errors import GateError, validation_cause
from gatebot.core.schedule import QuietHours, check_cron
from gatebot.core.text import decode
from gatebot.core.times import DAY, parse_duration

PREFIX = "GATEBOT_"
TELEGRAM_URL = "https://api.telegram.org"
_OFF = ("off", "none", "never")


def parse_token(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d*:[\w-]+", text.strip(), re.ASCII):
        raise ValueError("not a bot token; BotFather's look like 123456789:AbC…")
    return text.strip()


def _owner_ids(text: str) -> tuple[int, ...]:
    # Read as a list, 123,456,789 would make owners of three strangers.
    if re.fullmatch(r"\d{1,3}([\s,]\d{3})+", text):
        raise ValueError("write each user id with no separators between its digits")
    ids = re.split(r"[\s,;]+", text.strip(" ,;[]"))
    if not all(owner.isdecimal() for owner in ids):
        raise ValueError("give numeric Telegram user ids, separated by commas; a @name will not do")
    return tuple(dict.fromkeys(map(int, ids)))


def _zone(text: str) -> ZoneInfo:
    wanted = text.replace(" ", "_").lower()
    if name := next((name for name in available_timezones() if name.lower() == wanted), None):
        return ZoneInfo(name)
    raise ValueError(f'"{text}" is not a time zone name such as Europe/Berlin')


def _machine_zone() -> ZoneInfo:
    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except (LookupError, ValueError):
        raise GateError(f"This machine's time zone is not understood. Set {PREFIX}TIMEZONE.") from None


def _url(*schemes: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        # urlsplit's own errors quote the address, which may hold a password.
        with suppress(ValueError):
            parts = urlsplit(text)
            if parts.scheme in schemes and parts.hostname and parts.port != 0:
                return text.rstrip("/").removesuffix("/bot")
        raise ValueError(f"give an address such as {' or '.join(f'{s}://host:port' for s in schemes)}")

    return check


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isascii() and port.isdecimal() and int(port) < 2**16) or "/" in host:
        raise ValueError("give an address and a port, such as 127.0.0.1:8484")
    return host.strip("[]") or "127.0.0.1", int(port)


def _duration(text: str) -> float:
    return 0 if text == "0" else parse_duration(text)


def _text(parse: Callable[[str], Any], *, can_be_off: bool = False) -> PlainValidator:
    """Parses a setting as typed. A value that is not text came from code, and is taken as it is."""

    def read(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return None if can_be_off and value.strip().lower() in _OFF else parse(value.strip())

    return PlainValidator(read)


def _folder(text: str) -> Path:
    try:
        return Path(text).expanduser().resolve()
    except RuntimeError:
        raise ValueError(f"cannot find {text}; give the folder's full path") from None


def _default_home() -> Path:
    # A service or a container names its HOME, and need not load this.
    from platformdirs import user_data_path

    return user_data_path("gatebot").resolve()


class Settings(BaseModel):
    """Building one directly reads neither the environment nor a file; `load_settings` does."""

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    token: Annotated[SecretStr | None, _text(lambda text: SecretStr(parse_token(text)))] = None
    owner_ids: Annotated[tuple[int, ...], _text(_owner_ids)] = ()
    chat_id: int | None = None
    thread_id: int | None = None
    workspace: Annotated[Path | None, _text(_folder)] = None
    home: Annotated[Path, _text(_folder)] = Field(default_factory=_default_home)
    api_url: Annotated[str, _text(_url("https", "http"))] = TELEGRAM_URL
    proxy: Annotated[str | None, _text(_url("http", "https", "socks5", "socks5h"), can_be_off=True)] = Field(
        None, repr=False
    )
    timezone: Annotated[ZoneInfo, _text(_zone)] = Field(default_factory=_machine_zone)
    digest: Annotated[str | None, _text(check_cron, can_be_off=True)] = "0 9 * * mon"
    remind_after: Annotated[float | None, _text(parse_duration, can_be_off=True)] = DAY
    quiet_hours: Annotated[QuietHours | None, _text(QuietHours.parse, can_be_off=True)] = None
    cards_per_hour: Annotated[
        Annotated[int, Field(gt=0)] | None, BeforeValidator(lambda v: None if str(v).lower() in _OFF else v)
    ] = 20
    undo_window: Annotated[float, _text(_duration)] = 10
    on_decision: Annotated[
        tuple[str, ...] | None, _text(lambda text: tuple(shlex.split(text)), can_be_off=True)
    ] = None
    listen: Annotated[tuple[str, int] | None, _text(_address, can_be_off=True)] = None

    def is_quiet(self, moment: float) -> bool:
        return self.quiet_hours is not None and self.quiet_hours.covers(moment, self.timezone)

    @property
    def secrets(self) -> list[str]:
        """What must never reach a log or a child process."""
        token = self.token.get_secret_value() if self.token else ""
        return [
            secret
            for secret in (token, token.partition(":")[2], urlsplit(self.proxy or "").password)
            if secret
        ]


def _from_environment() -> dict[str, str]:
    found = {name.upper(): value for name, value in os.environ.items() if value}
    return {name: found[key] for name in Settings.model_fields if (key := PREFIX + name.upper()) in found}


def load_settings(env_file: Path | None = None) -> Settings:
    given = (read_env_file(env_file) if env_file else {}) | _from_environment()
    home = _validated(
        {name: given[name] for name in given.keys() & {"home"}} | {"timezone": ZoneInfo("UTC")}
    ).home
    try:
        saved = read_env_file(home / ".env") if (home / ".env").exists() else {}
    except PermissionError:
        raise GateError(
            f"{home} belongs to another user. Run this as the bot's user, or set {PREFIX}HOME."
        ) from None
    return _validated(saved | given | {"home": home})


def environment_without_settings() -> dict[str, str]:
    """Where a child's environment starts from, as the token may be among the settings."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}


def read_env_file(path: Path) -> dict[str, str]:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise GateError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError as error:
        raise GateError(f"{path}: {error}.") from None
    values = {}
    for line in parse_stream(io.StringIO(text, newline=None)):
        name = (line.key or "").upper()
        is_ours = name.startswith(PREFIX)
        blank_lines = len(line.original.string) - len(line.original.string.lstrip("\n"))
        where = f"{path}, line {line.original.line + blank_lines}"
        if line.error or (is_ours and line.value is None):
            raise GateError(f"{where}: write it as NAME=value, with any quote closed.")
        if is_ours and name.removeprefix(PREFIX).lower() not in Settings.model_fields:
            known = ", ".join(PREFIX + field.upper() for field in Settings.model_fields)
            raise GateError(f"{where}: no such setting. There are: {known}.")
        if is_ours and line.value:
            values[name.removeprefix(PREFIX).lower()] = line.value
    return values


def _validated(values: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        # pydantic's own text quotes the input, which may be the token.
        problems = (
            f"{PREFIX}{str(problem['loc'][0]).upper()}: {validation_cause(problem)}."
            for problem in error.errors()
        )
        raise GateError("\n".join(problems)) from None
