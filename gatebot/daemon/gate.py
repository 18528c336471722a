"""What the bot's loops share."""

import asyncio

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gatebot.core.message import Message, Place
from gatebot.runtime.clock import Clock
from gatebot.runtime.faults import Faults
from gatebot.settings import Settings
from gatebot.store.database import Store
from gatebot.store.home import Home
from gatebot.store.policy import Policy
from gatebot.store.snapshots import Snapshots
from gatebot.telegram.api import Identity, Telegram
from gatebot.telegram.wording import Wording
from gatebot.workspace.folder import Folder
from gatebot.workspace.packets import Packets
from gatebot.workspace.tickets import Receipts, Tickets

EVERYDAY_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ")


class Gate:
    def __init__(
        self,
        settings: Settings,
        folder: Folder,
        store: Store,
        key: Ed25519PrivateKey,
        policy: Policy,
        clock: Clock,
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.store = store
        self.key = key
        self.policy = policy
        self.clock = clock

        self.zone = settings.timezone
        self.home = Home(settings.home)
        self.snapshots = Snapshots(self.home.snapshots)
        self.packets = Packets(folder, self.zone)
        self.tickets = Tickets(folder)
        self.receipts = Receipts(folder)
        self.telegram = Telegram(settings, clock.hear)
        self.wording = Wording(self.zone, clock)
        self.faults = Faults()

        self.bot: Identity | None = None
        # All that the owner did before this moment has been taken.
        self.heard_at = 0.0
        # An undo window is open until this moment, so polls are kept short.
        self.listen_until = 0.0
        # Telegram asked for no sends before this moment.
        self.paused_until = 0.0
        # Packets whose folders are to be read again, changed or not.
        self.rereads: set[str] = set()
        self.sleepers: list[asyncio.Event] = []
        store.on_commit.append(lambda _: self.stir())

    def stir(self) -> None:
        for sleeper in self.sleepers:
            sleeper.set()

    def reread(self, packet_id: str) -> None:
        self.rereads.add(packet_id)
        self.stir()

    @property
    def owner_ids(self) -> tuple[int, ...]:
        return self.store.meta.owner_ids(self.settings)

    @property
    def destination(self) -> Place | None:
        return self.store.meta.card_place(self.settings)

    @property
    def is_quiet(self) -> bool:
        hours = self.settings.quiet_hours
        return hours is not None and hours.covers(self.clock(), self.zone)

    @property
    def secret_variables(self) -> list[tuple[str, str]]:
        """What actions.toml puts in an environment, bar the everyday variables."""
        variables = (variable for action in self.policy.actions.values() for variable in action.env.items())
        return [(name, value) for name, value in variables if name not in EVERYDAY_VARIABLES]

    @property
    def secrets(self) -> list[str]:
        return [*self.settings.secrets, *(value for _, value in self.secret_variables)]

    def message(self, template: str, /, **values: object) -> Message:
        return Message(self.wording.html(template, **values))
