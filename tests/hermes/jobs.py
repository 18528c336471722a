"""Running a job while the model follows a script."""

import asyncio


async def run_job(machine, fire, job, script):
    machine.model.follow(script)
    last_run = machine.job(job)["last_run_at"]
    await asyncio.to_thread(getattr(machine, fire), job)
    if machine.model.failure:
        raise machine.model.failure
    job = machine.job(job)
    assert (job["last_status"], job["last_error"]) == ("ok", None)
    assert job["last_run_at"] != last_run
