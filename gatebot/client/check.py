"""A packet's state, now or once the owner has answered."""

import time

from gatebot.client.desk import Desk
from gatebot.core.packet import Packet, State

_LOOK_EVERY = 0.5


def check(desk: Desk, packet_id: str, wait: float) -> tuple[Desk, Packet]:
    give_up_at = time.monotonic() + wait
    while (packet := desk.look(packet_id)).state is State.WAITING:
        if (left := give_up_at - time.monotonic()) <= 0:
            break
        time.sleep(min(left, _LOOK_EVERY))
        desk = desk.afresh()
    return desk, packet
