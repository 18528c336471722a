import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from gatebot.client.cancellable import run_cancellably
from gatebot.client.timer import Timer


async def test_waits_hold_no_thread_of_the_applications_pool():
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    answered = threading.Event()
    waits = [asyncio.create_task(run_cancellably(Timer(), lambda _: answered.wait(10))) for _ in range(3)]
    await asyncio.sleep(0)
    await asyncio.to_thread(answered.set)
    assert await asyncio.gather(*waits) == [True] * 3
