"""As threads.py, on asyncio."""

import asyncio
from contextlib import asynccontextmanager

import locklab


async def connect(lab):
    print("chatter")
    if "REFUSE" in lab.env:
        raise OSError(lab.env["REFUSE"])
    if "HANG" in lab.env:
        await asyncio.Event().wait()

    @asynccontextmanager
    async def lock(key, *also):
        try:
            if key in ("wait", "too-late"):
                await asyncio.Event().wait()
        except asyncio.CancelledError:
            if key == "wait":
                raise
        facts = f"{lab.servers[0]['port']} {lab.ttl_ms} {lab.wait_ms} {lab.deployment} {lab.master_name}"
        lease = locklab.Lease(2**62 + 1, {"key": " ".join([facts, *also]), "value": str(id(asyncio.current_task()))})
        if key == "invalid":
            lease = locklab.Lease(is_valid=lambda: False)
        if key == "lost":
            lease = locklab.Lease(signs=True)
            lease.lose()
        try:
            yield key != "busy" and lease
        except locklab.WorkFailed:
            raise OSError("saw the failure")
        await (asyncio.Event().wait() if key == "slow-release" else asyncio.sleep(0))

    yield lock


locklab.serve(connect, name="é\n", multi=True)
