"""The routes, their parameters, and the status that each result gets."""

import json
import logging
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Header, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gatebot.client.operations import CLAIM_WAIT, LONGEST_POLL
from gatebot.client.results import figure
from gatebot.core.errors import PacketError, WrongKindOfClaim
from gatebot.core.json_writing import dumps
from gatebot.core.secrets import mask
from gatebot.core.text import one_line
from gatebot.core.times import DAY
from gatebot.http.access import Access
from gatebot.http.bodies import read_body, read_object
from gatebot.runtime.faults import EXPECTED, cause_of
from gatebot.workspace.layout import REPLIES
from gatebot.workspace.requests import Reply

log = logging.getLogger(__name__)

_MAX_ATTACHMENT = 2**25
_STATUSES = {
    400: "The request was cut short.",
    401: "No valid key.",
    404: "There is no such thing, or it is another agent's.",
    409: "Refused. The body says how the packet stands.",
    413: "The body is past a limit.",
    422: "A parameter or the body is not valid.",
    429: "This agent has too many packets waiting.",
    503: "A fault. Nothing is approved.",
}

# A flag may be given with no value, as in ?revise
Flag = Annotated[bool, BeforeValidator(lambda value: value == "" or value)]
Wait = Annotated[float, Field(ge=0, le=LONGEST_POLL)]
WholeWait = Annotated[float, Field(ge=0, le=30 * DAY)]


class Nothing(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Filing(Nothing):
    revise: Flag = False
    again: Flag = False


class Waiting(Nothing):
    wait: Wait = 0


class Claiming(Nothing):
    accept_edits: Flag = False
    wait: Wait = CLAIM_WAIT
    covers: str | None = Field(None, description="Only for a call, from gatebot's own client.")


class Reading(Nothing):
    text: Flag = False


class Listing(Nothing):
    after: int = Field(0, ge=0, lt=2**53)


class Calling(Nothing):
    waits: WholeWait = 0


class WaitingForCall(Calling, Waiting):
    covers: str = ""


class Report(Nothing):
    outcome: Literal["done", "failed", "unknown", "let_through"] = "done"
    note: str = ""
    spent: Annotated[str | None, BeforeValidator(figure)] = None
    approval: str | None = None


class Waking(Nothing):
    last_error: str = ""


async def _access(request: Request) -> Access:
    return Access(request)


For = Annotated[Access, Depends(_access)]
NoQuery = Annotated[Nothing, Query()]
routes = APIRouter(prefix="/v1", responses={code: {"description": text} for code, text in _STATUSES.items()})


def _takes(schema: dict[str, Any], *, with_files: bool = False) -> dict[str, Any]:
    """For the schema. Bodies are read by hand, as numbers must stay exact and files must go to disk."""
    content: dict[str, Any] = {"application/json": {"schema": schema}}
    if with_files:
        files = {"type": "array", "items": {"type": "string", "format": "binary"}}
        form = {"type": "object", "required": ["manifest"], "additionalProperties": False}
        parts = {"manifest": {"type": "string"}, "files": files}
        content["multipart/form-data"] = {"schema": form | {"properties": parts}}
    return {"requestBody": {"content": content}}


@routes.put("/packets/{id}", openapi_extra=_takes({"type": "object"}, with_files=True))
async def submit(id: str, query: Annotated[Filing, Query()], request: Request, access: For) -> Response:
    """File a packet. The body is its manifest, or a form with `manifest` and a `files` part for each file."""
    async with read_body(request) as body:
        facts = await access.submit(id, body, query.revise, query.again)
    return _json(facts, 409 if facts["refusal"] else 200)


@routes.get("/packets/{id}")
async def check(id: str, query: Annotated[Waiting, Query()], access: For) -> Response:
    """The packet's state, after up to `wait` seconds of waiting for the owner."""
    return _about(await access.check(id, query.wait))


@routes.post("/packets/{id}/claim")
async def claim(
    id: str,
    query: Annotated[Claiming, Query()],
    access: For,
    idempotency_key: Annotated[str, Header(pattern="^[!-~]{0,100}$")] = "",
) -> Response:
    """Spend the approval. The status is 200 only if it is granted. It waits for the undo window."""
    facts = await access.take(id, idempotency_key, query.accept_edits, query.covers, query.wait)
    if "file_urls" in facts:
        return _json(facts)
    return _about(facts | {"path": None}, is_refused=True)


@routes.get("/packets/{id}/files/{name:path}", response_class=FileResponse)
async def approved_file(id: str, name: str, query: NoQuery, access: For) -> Response:
    """A file of a packet that has been claimed, as it was approved."""
    if not (path := await access.approved_file(id, name)):
        raise HTTPException(404, "No claimed packet of yours has that file.")
    return FileResponse(path, media_type="application/octet-stream")


@routes.post("/packets/{id}/done", openapi_extra=_takes(Report.model_json_schema()))
async def done(id: str, query: NoQuery, request: Request, access: For) -> Response:
    """Report on an approval, an answer or an instruction."""
    report = Report.model_validate(await read_object(request))
    facts = await access.report(id, **report.model_dump())
    return _about(facts, is_refused=bool(facts["refusal"]))


@routes.delete("/packets/{id}")
async def withdraw(id: str, query: NoQuery, access: For) -> Response:
    """Close the packet's card, or give up an approval that has not been claimed."""
    facts = await access.withdraw(id)
    return _about(facts, is_refused=bool(facts["refusal"]))


@routes.get("/inbox")
async def inbox(query: Annotated[Reading, Query()], access: For) -> Response:
    """What to do now, and what to leave alone. With `text`, as words for a model."""
    return _json(await access.inbox(query.text))


@routes.post("/wake", openapi_extra=_takes(Waking.model_json_schema()))
async def wake(query: NoQuery, request: Request, access: For) -> Response:
    """Whether a scheduler should start the agent."""
    return _json(await access.wake(Waking.model_validate(await read_object(request)).last_error))


@routes.post("/tidy")
async def tidy(query: NoQuery, access: For) -> Response:
    """Give shelved and expired packets that status in their manifests."""
    return _json(await access.tidy())


@routes.get("/decisions")
async def decisions(query: Annotated[Listing, Query()], access: For) -> Response:
    """Up to 1,000 entries of decisions.json, as they were signed, whose `seq` is above `after`."""
    return Response(f"[{','.join(await access.entries(query.after))}]", media_type="application/json")


@routes.get("/attachments/{name:path}", response_class=FileResponse)
async def attachment(name: str, query: NoQuery, access: For) -> Response:
    """A file that the owner attached. `name` is its path in `owner_files`, less `.gatebot/replies/`."""
    path = f"{REPLIES}/{name}"
    entries = await access.entries(holding=json.dumps(path, ensure_ascii=False))
    if not any(path in json.loads(entry)["owner_files"] for entry in entries):
        raise HTTPException(404, "The owner sent you no such file.")
    return Response(
        access.workspace.folder.read(path, _MAX_ATTACHMENT), media_type="application/octet-stream"
    )


@routes.post("/calls", openapi_extra=_takes({"type": "object"}, with_files=True))
async def start_call(query: Annotated[Calling, Query()], request: Request, access: For) -> Response:
    """For gatebot's own client: file a call, whose caller `waits` that many seconds."""
    async with read_body(request) as body:
        return _json(await access.start_call(body, query.waits))


@routes.get("/calls")
async def calls(query: NoQuery, access: For) -> Response:
    """For gatebot's own client: the calls that are filed."""
    filed = [call.as_field() for call in await access.calls()]
    return Response(dumps({"calls": filed}).encode(errors="surrogatepass"), media_type="application/json")


@routes.get("/calls/{id}")
async def wait_for_call(id: str, query: Annotated[WaitingForCall, Query()], access: For) -> Response:
    """For gatebot's own client: wait for a call's answer."""
    return _about(await access.wait_for_call(id, query.covers, query.waits, query.wait))


@routes.delete("/calls/{id}/caller")
async def leave_call(id: str, query: NoQuery, access: For) -> Response:
    """For gatebot's own client: the caller waits no longer."""
    await access.leave_call(id)
    return _json({})


@routes.get("/agent")
async def agent(query: NoQuery, access: For) -> Response:
    """Whose key this is."""
    return _json({"name": access.agent.name, "workspace": access.workspace.name})


def make_app() -> FastAPI:
    app = FastAPI(
        title="gatebot",
        version="1",
        description="Send `Authorization: Bearer KEY`. The bodies are those of the commands' `--json`.",
        openapi_url="/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.include_router(routes)
    for kind in (HTTPException, RequestValidationError, ValidationError, ClientDisconnect, *EXPECTED):
        app.add_exception_handler(kind, _refusal)
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError | ValidationError):
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        return _json({"error": one_line(f"{where}: {problem['msg']}", 300)}, 422)
    if isinstance(error, ClientDisconnect):
        return _json({"error": _STATUSES[400]}, 400)
    if isinstance(error, PacketError):
        return _json({"error": mask(str(error))}, 422)
    if isinstance(error, WrongKindOfClaim):
        return _json({"error": str(error)}, 409)
    log.warning("A request over HTTP met a fault: %s.", cause_of(error))
    return _json({"error": mask(cause_of(error))}, 503)


def _about(facts: Reply, *, is_refused: bool = False) -> Response:
    if facts["state"] == "missing":
        return _json(facts, 404)
    return _json(facts, 409 if is_refused else 200)


def _json(facts: Reply, status: int = 200, headers: Any = None) -> Response:
    return Response(json.dumps(facts) + "\n", status, headers, "application/json")
