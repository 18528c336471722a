"""What the loops that talk to Telegram share."""

from gatebot.core.message import Place
from gatebot.runtime.faults import Faults
from gatebot.settings import Settings
from gatebot.store.database import Store
from gatebot.telegram.api import Identity, Telegram
from gatebot.telegram.wording import Wording


class Chat:
    def __init__(self, api: Telegram, wording: Wording, settings: Settings, store: Store) -> None:
        self.api = api
        self.wording = wording
        self.faults = Faults()
        self._settings = settings
        self._store = store
        # None until Telegram has taken the token.
        self.bot: Identity | None = None
        # Telegram asked for no sends before this moment.
        self.paused_until = 0.0

    @property
    def owner_ids(self) -> tuple[int, ...]:
        return self._store.meta.owner_ids(self._settings)

    @property
    def destination(self) -> Place | None:
        return self._store.meta.card_place(self._settings)

    @property
    def is_quiet(self) -> bool:
        return self._settings.is_quiet(self.wording.clock())

    def is_ours(self, chat_id: int) -> bool:
        """The destination, or a present owner's private chat. Nothing goes to any other."""
        destination = self.destination
        return chat_id in self.owner_ids or (destination is not None and destination.chat_id == chat_id)
