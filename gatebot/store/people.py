"""The names that people last had in the chat. The settings know them only by number."""

from pydantic import TypeAdapter

from gatebot.core.packet import Person
from gatebot.store.table import Table


class PersonTable(Table[Person]):
    name, key, adapter = "people", ("id",), TypeAdapter(Person)
