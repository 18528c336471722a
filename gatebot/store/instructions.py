"""Queries about what the owner has said for a while to come: instructions, rules and standing approvals."""

from dataclasses import replace

from pydantic import TypeAdapter

from gatebot.core.instruction import Instruction
from gatebot.core.standing import Standing
from gatebot.store.packet_tables import SERVED
from gatebot.store.table import Table


class InstructionTable(Table[Instruction]):
    name, key, adapter = "instructions", ("id",), TypeAdapter(Instruction)
    columns = ("workspace", "is_open", "is_rule")

    async def in_force(self, workspace: str | None = None) -> list[Instruction]:
        """Those that are open, and the rules, oldest first. With no workspace, those of all."""
        clause = f"(is_open OR is_rule) AND {SERVED} AND workspace = coalesce(?, workspace) ORDER BY +rowid"
        return await self._where(clause, workspace)

    async def move_rules(self, workspace: str, to: str) -> None:
        for rule in await self._where("(is_open OR is_rule) AND is_rule AND workspace = ?", workspace):
            await self.put(replace(rule, workspace=to, is_open=False))

    async def close_open(self, workspace: str) -> list[Instruction]:
        """Returns those that were open."""
        found = await self._where("(is_open OR is_rule) AND is_open AND workspace = ?", workspace)
        for instruction in found:
            await self.put(replace(instruction, is_open=False))
        return found


class StandingTable(Table[Standing]):
    name, key, adapter = "standing", ("id",), TypeAdapter(Standing)
    columns = ("workspace", "content_key", "until")

    async def in_force(self, now: float) -> list[Standing]:
        return await self._where(f"until > ? AND {SERVED} ORDER BY +rowid", now)

    async def for_content(self, workspace: str, content_key: str) -> list[Standing]:
        return await self._where("workspace = ? AND content_key = ?", workspace, content_key)

    async def end_all(self, workspace: str) -> None:
        await self._delete("workspace = ?", workspace)
