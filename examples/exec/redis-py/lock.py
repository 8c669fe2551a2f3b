"""redis-py's Lock, with its default settings: locklab test --exec "python3 lock.py" """

import json
import os
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import redis

threads = defaultdict(lambda: ThreadPoolExecutor(1))
locks = {}


def say(**line):
    os.write(1, f"{json.dumps(line)}\n".encode())  # One write, so that threads do not mix their lines.


def serve(order):
    call = order["call"]
    try:
        if order["type"] == "release":
            locks.pop(call).release()
        else:
            locks[call] = client.lock(order["key"], timeout=ttl, blocking_timeout=wait)
            if locks[call].acquire():
                return say(type="acquired", call=call)
        say(type="done", call=call)
    except Exception as error:
        say(type="done", call=call, error=repr(error))


time.sleep(0.001)  # Some versions of libfaketime break sleep(). Failing here tells the lab to leave the clock alone.
say(name="redis-py")
for order in map(json.loads, sys.stdin):
    if order["type"] == "ping":
        say(type="pong", clock=time.time() * 1000)
    elif order["type"] == "connect":
        client = redis.Redis(**order["servers"][0])
        ttl, wait = order["ttlMs"] / 1000, order["waitMs"] / 1000
        say(type="connected")
    elif order["type"] == "close":
        client.close()
        locks.clear()
        say(type="closed")
    else:
        threads[order["thread"]].submit(serve, order)
