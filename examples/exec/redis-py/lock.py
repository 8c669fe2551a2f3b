"""redis-py's Lock, with its default settings. To test your own lock, put it in that one's place."""

import locklab
import redis


def connect(lab):
    with redis.Redis(**lab.servers[0]) as client:
        # Yield a function that takes a key and returns a context manager. For asyncio, make both async.
        yield lambda key: client.lock(key, timeout=lab.ttl, blocking_timeout=lab.wait)


locklab.serve(connect, name="redis-py")
