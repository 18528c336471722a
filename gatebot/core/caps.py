"""Spending caps: limits on approved amounts, by currency."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, PlainValidator, model_validator

from gatebot.core.money import parse_price, total

Limit = Annotated[Decimal | None, PlainValidator(lambda value: parse_price(value)[0])]


class Cap(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    monthly: Limit = None
    lifetime: Limit = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.monthly is None and self.lifetime is None:
            raise ValueError("give monthly, lifetime or both")
        return self

    @property
    def lowest(self) -> Decimal:
        return min(limit for limit in (self.monthly, self.lifetime) if limit is not None)


@dataclass(frozen=True)
class Budget:
    """One limit, and how much of it is used. `workspace` names one that has caps of its own."""

    period: str
    currency: str
    limit: Decimal
    used: Decimal
    workspace: str = ""

    @property
    def left(self) -> Decimal:
        return max(total((self.limit, self.used.copy_negate())), Decimal(0))

    def allows(self, amount: Decimal) -> bool:
        return amount <= self.left


def budgets(currency: str, cap: Cap, this_month: Decimal, ever: Decimal, workspace: str) -> list[Budget]:
    periods = (("monthly", cap.monthly, this_month), ("lifetime", cap.lifetime, ever))
    return [
        Budget(period, currency, limit, used, workspace)
        for period, limit, used in periods
        if limit is not None
    ]


@dataclass(frozen=True)
class CapCheck:
    """An amount against the caps. `uncapped`: caps are set, but none for its currency."""

    amount: Decimal = Decimal(0)
    budgets: tuple[Budget, ...] = ()
    uncapped: bool = False

    @property
    def exceeded(self) -> Budget | None:
        return next((budget for budget in self.budgets if not budget.allows(self.amount)), None)

    @property
    def passes(self) -> bool:
        return not self.uncapped and not self.exceeded
