"""Someone at a shell: an installed gatebot, an environment and, under root, a Unix user of their own."""

import asyncio
import subprocess
import tempfile
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.process import until


@dataclass
class User:
    program: list
    env: dict
    cwd: Path
    uid: int | None = None
    groups: tuple = ()

    async def gatebot(self, *arguments, code=0):
        return await self.run(*self.program, *arguments, code=code)

    async def run(self, *command, code=0):
        result = await asyncio.to_thread(
            subprocess.run, command, stdout=subprocess.PIPE, text=True, timeout=90, **self._options()
        )
        assert result.returncode == code, result.stdout
        return result.stdout

    @asynccontextmanager
    async def running(self, *arguments):
        """Gives a function that reads the output so far. SIGTERM must then end the command cleanly."""
        with tempfile.NamedTemporaryFile() as log:
            output = Path(log.name).read_text
            process = subprocess.Popen([*self.program, *arguments], stdout=log, **self._options())
            try:
                yield output
                process.terminate()
                await until(lambda: process.poll() is not None)
                assert process.returncode == 0
                assert "Traceback" not in output()
            finally:
                process.kill()
                process.wait()
                print(output())

    def _options(self):
        ids = {"user": self.uid, "group": self.uid, "extra_groups": self.groups} if self.uid else {}
        env = {name: str(value) for name, value in self.env.items()}
        return {"env": env, "cwd": self.cwd, "stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, **ids}
