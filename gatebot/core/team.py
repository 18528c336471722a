"""The two tables of actions.toml that say who may approve: delegates, and what takes two owners."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from gatebot.core.money import money_text, parse_currency, parse_price

Names = Annotated[tuple[str, ...], Field(min_length=1)]


def _amounts(written: Any) -> dict[str, Decimal]:
    if not isinstance(written, dict):
        raise ValueError("give an amount for each currency, as in { USD = 50 }")
    amounts = {parse_currency(currency): parse_price(amount)[0] for currency, amount in written.items()}
    if len(amounts) < len(written):
        raise ValueError("one currency is given twice")
    return amounts


def _day(written: Any) -> Any:
    if not isinstance(written, date | str):
        raise ValueError("give a day, such as 2027-02-14")
    return written


def _user_id(number: int) -> int:
    if number <= 0:
        raise ValueError("give the person's numeric Telegram user id")
    return number


Amounts = Annotated[dict[str, Decimal], BeforeValidator(_amounts)]
Day = Annotated[date, BeforeValidator(_day)]


class Delegate(BaseModel):
    """None means any."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: Annotated[int, AfterValidator(_user_id)]
    workspaces: Names | None = None
    topics: Names | None = None
    actions: tuple[str, ...] = ()
    up_to: Amounts = {}
    first_day: Day | None = Field(None, alias="from")
    until: Day | None = None

    @model_validator(mode="after")
    def _has_a_day(self) -> Self:
        if self.first_day and self.until and self.first_day > self.until:
            raise ValueError("from is after until")
        return self

    def is_on_duty(self, day: date) -> bool:
        return (self.first_day or day) <= day <= (self.until or day)


class SecondApproval(BaseModel):
    """It applies if all of its keys match."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    over: Annotated[Amounts, Field(min_length=1)] | None = None
    workspaces: Names | None = None
    actions: Names | None = None

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if not (self.over or self.workspaces or self.actions):
            raise ValueError("give over, workspaces or actions")
        return self


def delegate_scope(delegate: Delegate) -> str:
    """In plain words. It completes "may answer …"."""
    parts = [
        f"cards on {' or '.join(delegate.topics)}" if delegate.topics else "cards on any topic",
        f"in {' or '.join(delegate.workspaces)}" if delegate.workspaces else "",
        f"for up to {_sums(delegate.up_to)} each" if delegate.up_to else "with no money",
        f"with the action {' or '.join(delegate.actions)}, or none" if delegate.actions else "with no action",
        f"from {delegate.first_day}" if delegate.first_day else "",
        f"until {delegate.until}" if delegate.until else "",
    ]
    return ", ".join(filter(None, parts))


def second_approval_scope(rule: SecondApproval) -> str:
    """It completes "Two owners must approve anything …"."""
    parts = [
        f"over {_sums(rule.over)} (or any sum in another currency)" if rule.over else "",
        f"in {' or '.join(rule.workspaces)}" if rule.workspaces else "",
        f"with the action {' or '.join(rule.actions)}" if rule.actions else "",
    ]
    return ", ".join(filter(None, parts))


def _sums(amounts: dict[str, Decimal]) -> str:
    return " or ".join(money_text(amount, currency) for currency, amount in amounts.items())
