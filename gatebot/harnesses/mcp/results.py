"""What the tools return. Some clients show the model only this structure, so the next step is in it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

_MORE = "If set, this result is incomplete: call the tool `more` with this cursor."


class Packet(BaseModel):
    """The other fields are those of the commands' --json."""

    model_config = ConfigDict(extra="allow")

    id: str
    state: str = Field(description='Such as "waiting", "approved", "amended", "modify", "shelved" or "done".')
    next: str = Field(description="What to do now.")
    more: str | None = Field(None, description=_MORE)
    owner_words: str = ""
    answer: str | None = Field(None, description="The owner's answer to a question.")
    refusal: str | None = Field(None, description="Why nothing was changed, if so.")


class Claimed(Packet):
    granted: bool = Field(description="Act only if this is true.")
    texts: dict[str, str] = Field(
        {}, description="The approved text files. Long ones come from `more`, and any other is in `path`."
    )


class Briefing(BaseModel):
    text: str = Field(description="What to do now, and what to leave alone.")
    next: str = "Do what the text says."
    more: str | None = Field(None, description=_MORE)
    bot_running: bool
    served: bool


class Part(BaseModel):
    fields: dict[str, str] = Field(
        description='Fields of the result, such as "texts/post.md". Join the pieces of each in order.'
    )
    next: str
    more: str | None = Field(description=_MORE)


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
