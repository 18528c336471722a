"""A packet as JSON, in the record and in state.json."""

from pydantic import TypeAdapter

from gatebot.core.packet import Packet

PACKET_JSON = TypeAdapter(Packet)
