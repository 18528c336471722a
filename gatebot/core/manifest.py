"""The manifest: what a packet asks of the owner."""

from collections.abc import Callable
from datetime import tzinfo
from decimal import Decimal
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from gatebot.core.errors import PacketError, validation_cause
from gatebot.core.fields import by_standard_name, standard_name
from gatebot.core.json_writing import outline
from gatebot.core.money import parse_currency, parse_price, stands_for
from gatebot.core.packet import Expects
from gatebot.core.text import one_line
from gatebot.core.times import DAY, LATEST, parse_deadline, parse_duration

DEFAULT_VALID_FOR = 30 * DAY


class Item(NamedTuple):
    """A file or an option, with whatever else the agent said of it."""

    name: str
    note: str = ""


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _item(value: Any, name_keys: tuple[str, ...]) -> Item:
    if isinstance(value, str | Decimal) and str(value).strip():
        return Item(str(value))
    keys = {key.lower(): key for key in value} if isinstance(value, dict) else {}
    key = next((keys[name] for name in name_keys if name in keys), None)
    if key is None or not isinstance(value[key], str) or not value[key].strip():
        raise ValueError(f'each must be text, or an object with a "{name_keys[0]}"')
    rest = {name: field for name, field in value.items() if name != key and field is not None}
    return Item(value[key], outline(rest) if rest else "")


def _files(value: Any) -> tuple[Item, ...]:
    return tuple(_item(file, ("path", "file", "filename", "name")) for file in _listed(value))


def _options(value: Any) -> tuple[Item, ...]:
    if not isinstance(value, list) or len(value) == 1 or len(value) > 8:
        raise ValueError("give a list of 2 to 8 choices")
    options = tuple(_item(option, ("label", "title", "name", "text", "value", "id")) for option in value)
    if len({option.name for option in options}) < len(options):
        raise ValueError("two choices are the same")
    return options


def _valid_for(value: Any) -> float:
    if not (seconds := parse_duration(value)):
        raise ValueError("it must be longer than zero")
    return seconds


def _read(reader: Callable[[Any], Any], written_as: Any) -> PlainValidator:
    return PlainValidator(reader, json_schema_input_type=written_as)


Text = Annotated[str, _read(outline, str | list[str])]
Word = Annotated[str, _read(lambda value: outline(value).strip(), str)]
Items = list[str | dict[str, Any]]


class Manifest(BaseModel):
    """packets/<id>/manifest.json. Every field is optional; any other is shown under its own name."""

    model_config = ConfigDict(frozen=True)

    title: Word = Field("", description="The headline. Default: the id.")
    summary: Text = Field("", description="What is proposed, and why.")
    status: Word = Field("", description="The agent's own word, never an answer. Default: waiting.")
    topic: Word = Field("", description='The kind of decision. "plan" makes it the standing plan.')
    agent: Word = Field("", description="Who asks.")
    files: Annotated[tuple[Item, ...] | None, _read(_files, str | Items)] = Field(
        None, description="Paths inside the packet's folder. Default: every file that is not hidden."
    )
    options: Annotated[tuple[Item, ...], _read(_options, Items)] = Field(
        (), description="2 to 8 choices, each a button in place of Approve."
    )
    amount: Annotated[Decimal | None, _read(lambda value: parse_price(value)[0], float | str)] = Field(
        None, description="Money that an approval commits."
    )
    currency: Annotated[str | None, _read(parse_currency, str)] = Field(
        None, description="The amount's currency code, such as USD."
    )
    not_authorized: Annotated[
        tuple[str, ...], _read(lambda value: tuple(map(outline, _listed(value))), str | list[str])
    ] = Field((), description="What an approval does not cover.")
    expires_utc: float | None = Field(None, description="After this there is no answering and no claiming.")
    valid_for: Annotated[float | None, _read(_valid_for, str)] = Field(
        None, description="How long an approval can be claimed, such as 48h. Default: 30d."
    )
    urgent: bool = Field(False, description="First in the queue, and rings in quiet hours.")
    action: Word = Field("", description="An action for the bot to run on approval.")
    params: Any = Field(None, description="The action's parameters, as an object.")
    expects: Expects | None = Field(
        None, description="Makes it a question, or a notice that needs no answer."
    )

    @field_validator("expires_utc", mode="plain", json_schema_input_type=str)
    @classmethod
    def _deadline(cls, value: Any, info: ValidationInfo) -> float:
        assert isinstance(info.context, tzinfo)
        return parse_deadline(value, info.context)

    @classmethod
    def parse(cls, fields: dict[str, Any], zone: tzinfo, version: int = 2) -> Self:
        """`version` is the fingerprint's. A name that had no meaning then is an ordinary field."""
        given = {name: value for name, value in by_standard_name(fields).items() if value != ""}
        expects = outline(given.pop("expects", "")).strip().lower()
        if version > 1 and expects in tuple(Expects):
            given["expects"] = expects
        try:
            return cls.model_validate(given, context=zone)._fitting_what_it_expects()
        except ValidationError as error:
            problem = error.errors()[0]
            standard = str(problem["loc"][0]) if problem["loc"] else "amount"
            name = next((name for name in fields if standard_name(name) == standard), standard)
            value = one_line(outline(given.get(standard, "")), 60)
            raise PacketError(f'{name}: cannot use "{value}": {validation_cause(problem)}') from None

    @model_validator(mode="before")
    @classmethod
    def _currency_beside_amount(cls, given: dict[str, Any]) -> dict[str, Any]:
        beside = parse_price(given["amount"])[1] if "amount" in given else None
        if beside is None:
            return given
        currency = outline(given.get("currency", beside)).strip()
        if currency == "$":
            raise ValueError('"$" is many currencies: give "currency", such as USD')
        if not stands_for(beside, parse_currency(currency)):
            raise ValueError(f"the currency field says {currency}")
        return given | {"currency": currency}

    def _fitting_what_it_expects(self) -> Self:
        if not self.expects:
            return self
        if self.action or self.amount:
            name = "action" if self.action else "amount"
            raise PacketError(
                f'{name}: that needs an approval, which "expects" rules out; leave one of them out'
            )
        if bool(self.options) != (self.expects is Expects.CHOICE):
            raise PacketError('options: give them with "expects": "choice", and with no other value of it')
        return self

    def claimable_until(self, approved_at: float) -> float:
        return min(approved_at + (self.valid_for or DEFAULT_VALID_FOR), self.expires_utc or LATEST)
