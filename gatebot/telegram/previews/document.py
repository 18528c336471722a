"""What a format makes of a file, before it is masked and cut into messages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """`tags` are Telegram's. `is_aside` marks what a reader of the published text does not see."""

    text: str
    tags: tuple[str, ...] = ()
    is_aside: bool = False


@dataclass(frozen=True)
class TableSize:
    rows: int
    columns: int
    shown_rows: int


@dataclass(frozen=True)
class Document:
    """`is_partial` says that the file holds more than the spans, such as a layout or further rows."""

    spans: list[Span]
    is_fixed_width: bool = False
    table: TableSize | None = None
    is_partial: bool = False
    is_diff: bool = False

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def aside(label: str, detail: str = "") -> list[Span]:
    """The detail is code, so that Telegram makes no link of an address."""
    if not detail:
        return [Span(f"‹{label}›", is_aside=True)]
    return [Span(f"‹{label} ", is_aside=True), Span(detail, ("code",), True), Span("›", is_aside=True)]


def link_target(words: str, address: str) -> list[Span]:
    """What follows a link's words: its address, unless they are the same."""
    if words.strip() == address:
        return []
    return [Span(" ", is_aside=True), *aside("→", address)]


def fixed_width(text: str) -> Document:
    return Document([Span(text)], is_fixed_width=True)
