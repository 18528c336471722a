"""What the three programs share. Each line of input is one run of the agent, and gets one line of output."""

import json
import sys
import uuid
from dataclasses import dataclass

from pydantic import BaseModel

import gatebot

client = gatebot.Client()


class Order(BaseModel):
    symbol: str


@dataclass
class Account:
    name: str
    api_key: str = "hunter2-hunter2"


def tool_call():
    """Its arguments, and an id that is new each time, as a model's is."""
    return {"order": {"symbol": "A"}}, f"call_{uuid.uuid4().hex}"


def serve(run):
    for line in sys.stdin:
        tool, account = line.split()
        print(json.dumps(run(tool, Account(account))), flush=True)
