"""An aiohttp application served on 127.0.0.1 only."""

from aiohttp import web

HOST = "127.0.0.1"
SHUTDOWN_SECONDS = 0.1


class Loopback:
    def __init__(self) -> None:
        self.port = 0
        self._runner: web.AppRunner | None = None

    @property
    def origin(self) -> str:
        return f"http://{HOST}:{self.port}"

    async def start(self, app: web.Application, port: int) -> None:
        # No access log: the paths hold a token or a secret.
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, port).start()
        except OSError:
            await runner.cleanup()
            raise
        self._runner, self.port = runner, runner.addresses[0][1]

    async def stop(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            await runner.cleanup()
