"""redis-py's Lock for asyncio, with its default settings."""

import locklab
import redis.asyncio as redis


async def connect(lab):
    async with redis.Redis(**lab.servers[0]) as client:
        yield lambda key: client.lock(key, timeout=lab.ttl, blocking_timeout=lab.wait)


locklab.serve(connect, name="redis-py-asyncio")
