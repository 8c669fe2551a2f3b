"""Speaks the protocol of `locklab test --exec`. You need not edit this file. Python 3.9 or later.

Give `serve` a generator that connects, yields a function, and then closes. That function takes a key and returns a
context manager which holds the lock. For asyncio, make both of them async.
"""

import asyncio
import contextlib
import inspect
import json
import os
import queue
import sys
import threading
import time
import traceback

# The protocol keeps standard output to itself. All else that is printed goes to standard error.
_out = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.stdout = sys.stderr

_GRACE = 0.5  # Seconds that open calls get to end before their client is closed under them.
_MAX_ERROR = 2000
_CLOSE = {"type": "close"}

_mutex = threading.RLock()  # Keeps lines whole and in order. It is never held while your code runs.
_clients = {}
_calls = {}
_watched = {}  # The `is_valid` of each call that holds its lock.


class Context:
    """What `connect` gets. `ttl` and `wait` are in seconds, and each server is {"host": ..., "port": ...}."""

    def __init__(self, order):
        self.servers, self.env = order["servers"], order["env"]
        self.ttl_ms, self.wait_ms = order["ttlMs"], order["waitMs"]
        self.ttl, self.wait = self.ttl_ms / 1000, self.wait_ms / 1000
        self.deployment, self.master_name = order.get("deployment", "standalone"), order.get("masterName")


class Lease:
    """Your context manager may give one, to tell what the lock knows. It gives False if it did not get the lock.

    token: the fencing token, a whole number.
    sequencer: {"key": ..., "value": ...}, which the service has for just as long as the lock is held.
    is_valid: a function that answers at once, without asking a server.
    signs: True if you will call `lose` when the library tells of a loss, or if it tells by cancelling the holder.
    """

    def __init__(self, token=None, sequencer=None, is_valid=None, signs=False):
        self.token, self.sequencer, self.is_valid = token, sequencer, is_valid
        self.signs = signs or is_valid is not None
        self._lost, self._call = False, None

    def lose(self, *_):
        """Any thread may call this."""
        if not self.signs:
            raise RuntimeError("lose() needs a Lease(signs=True)")
        with _mutex:
            self._lost = True
            if self._call and self._call.stage == "holding":
                self._call.say("lost")


class WorkFailed(Exception):
    """Raised inside the lock when the lab wants the work to fail."""


def _write(text):
    with _mutex:
        _out.write(text.encode())
        _out.flush()


def _say(**line):
    _write(json.dumps({name: value for name, value in line.items() if value is not None}) + "\n")


def _quote(error):
    if error is None or isinstance(error, WorkFailed):
        return None
    return "".join(traceback.format_exception_only(type(error), error)).strip()[:_MAX_ERROR]


class _Call:
    def __init__(self, client, order):
        self.client, self.number, self.thread = client, order["call"], order["thread"]
        self.keys = [order["key"], *order["alsoKeys"]]
        self.stage, self.lease, self.task = "acquiring", Lease(), None

    def say(self, kind, **fields):
        with _mutex:
            if not self.client.closing:
                _say(type=kind, call=self.number, **fields)

    def acquired(self, given):
        lease = self.lease = given if isinstance(given, Lease) else self.lease
        with _mutex:
            self.say("acquired", token=lease.token, sequencer=lease.sequencer, signs=lease.signs or None)
            self.stage, lease._call = "holding", self
            if lease._lost:
                self.say("lost")
            if lease.is_valid and not self.client.closing:
                _watched[self.number] = lease.is_valid

    def done(self, error):
        with _mutex:
            self.stage = "done"
            del _calls[self.number]
            _watched.pop(self.number, None)
            self.say("done", error=_quote(error))

    def cancel(self):
        if self.stage not in ("acquiring", "releasing"):
            return
        if self.task:
            self.task.cancel()
        else:  # Its order is still in the inbox.
            asyncio.get_running_loop().call_soon(self.cancel)


class _Client:
    """Each `thread` of the protocol is a worker with an inbox. A nested call runs inside its outer call's block."""

    def __init__(self, order):
        self.number, self.context = order.get("client"), Context(order)
        self.closing, self.inboxes, self.workers = False, {}, []

    def say(self, kind, error=None):
        _say(type=kind, client=self.number, error=_quote(error))

    def post(self, thread, order):
        if thread not in self.inboxes:
            self.inboxes[thread] = self.start_worker()
        self.inboxes[thread].put_nowait(order)

    def open_calls(self):
        with _mutex:
            return [call for call in _calls.values() if call.client is self]

    def close(self):
        with _mutex:
            self.closing = True
            for call in self.open_calls():
                _watched.pop(call.number, None)
        for inbox in self.inboxes.values():
            inbox.put_nowait(_CLOSE)
        self.told_to_close.set()

    @staticmethod
    def end_work(order, inbox):
        if order is _CLOSE:
            inbox.put_nowait(order)  # For the block around this one.
        elif order["threw"]:
            raise WorkFailed("the work failed")


class _ThreadClient(_Client):
    def start(self, connect):
        self.told_to_close = threading.Event()
        threading.Thread(target=self.live, args=[contextlib.contextmanager(connect)]).start()

    def live(self, connect):
        with contextlib.ExitStack() as stack:
            try:
                self.lock = stack.enter_context(connect(self.context))
                self.say("connected")
            except BaseException as error:
                self.say("connected", error)
            self.told_to_close.wait()
            deadline = time.monotonic() + _GRACE
            for worker in self.workers:
                worker.join(max(0, deadline - time.monotonic()))
        for worker in self.workers:
            worker.join()
        self.lock = None
        self.say("closed")

    def start_worker(self):
        inbox = queue.SimpleQueue()
        self.workers.append(threading.Thread(target=self.serve, args=[inbox]))
        self.workers[-1].start()
        return inbox

    def serve(self, inbox):
        """Runs calls until another order comes, and returns that."""
        while isinstance(call := inbox.get(), _Call):
            try:
                with self.lock(*call.keys) as given:
                    if given is not False:
                        call.acquired(given)
                        self.end_work(self.serve(inbox), inbox)
            except BaseException as error:
                call.done(error)
            else:
                call.done(None)
        return call


class _TaskClient(_Client):
    living = set()  # The event loop keeps only weak references to tasks.

    def start(self, connect):
        self.told_to_close = asyncio.Event()
        self.life = asyncio.ensure_future(self.live(contextlib.asynccontextmanager(connect)))
        self.living.add(self)
        self.life.add_done_callback(self.ended)

    def ended(self, life):
        self.living.remove(self)
        life.result()  # The event loop logs what this raises.

    async def live(self, connect):
        async with contextlib.AsyncExitStack() as stack:
            try:
                self.lock = await stack.enter_async_context(connect(self.context))
                self.say("connected")
            except BaseException as error:
                self.say("connected", error)
            await self.told_to_close.wait()
            for stage in ("acquiring", "releasing") if self.workers else ():
                for call in self.open_calls():
                    if call.stage == stage:
                        call.cancel()
                await asyncio.wait(self.workers, timeout=_GRACE / 2)
        await asyncio.gather(*self.workers)
        self.lock = None
        self.say("closed")

    def start_worker(self):
        inbox = asyncio.Queue()
        self.workers.append(asyncio.ensure_future(self.serve(inbox)))
        return inbox

    async def serve(self, inbox, outer=None):
        """Runs calls until another order comes, and returns that."""
        task = asyncio.current_task()
        while isinstance(call := await self.take(inbox, outer), _Call):
            call.task = task
            try:
                async with self.lock(*call.keys) as given:
                    if given is not False:
                        self.forget_cancels(call)
                        call.acquired(given)
                        order = await self.serve(inbox, call)
                        call.stage, call.task = "releasing", task
                        self.end_work(order, inbox)
            except BaseException as error:
                call.done(error)
            else:
                call.done(None)
            self.forget_cancels(call)
        return call

    @staticmethod
    async def take(inbox, holder):
        while True:
            try:
                return await inbox.get()
            except asyncio.CancelledError:  # Some libraries tell of a loss by cancelling the holder.
                if holder and holder.lease.signs:
                    holder.lease.lose()

    @staticmethod
    def forget_cancels(call):
        task, call.task = asyncio.current_task(), None
        while hasattr(task, "uncancel") and task.uncancel():
            pass


def _pong():
    clock = time.time_ns() // 1_000_000
    with _mutex:
        watched = list(_watched.items())
    invalid = [number for number, is_valid in watched if not is_valid()]
    _write(f'{{"type":"pong","clock":{clock},"invalid":{invalid}}}\n')


def _obey(line, kind_of_client, connect):
    if line == b'{"type":"ping"}\n':
        return _pong()
    order = json.loads(line)
    kind, client, call = order["type"], order.get("client"), _calls.get(order.get("call"))
    if kind == "ping":
        _pong()
    elif kind == "connect":
        _clients[client] = kind_of_client(order)
        _clients[client].start(connect)
    elif kind == "acquire":
        call = _Call(_clients[client], order)
        with _mutex:
            _calls[call.number] = call
        call.client.post(call.thread, call)
    elif kind == "release":
        with _mutex:
            call.stage = "releasing"
            _watched.pop(call.number, None)
        call.client.post(call.thread, order)
    elif kind == "cancel" and call and kind_of_client is _TaskClient:
        call.cancel()
    elif kind == "close":
        _clients.pop(client).close()


def _or_exit(function, *args):
    try:
        function(*args)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _read(obey):
    for line in sys.stdin.buffer:
        obey(line)
    sys.stderr.flush()
    os._exit(0)  # A plain exit would wait for threads.


async def _read_on_loop(connect):
    # The loop answers the pings, so that the lab sees it stall.
    soon = asyncio.get_running_loop().call_soon_threadsafe
    reader = [_read, lambda line: soon(_or_exit, _obey, line, _TaskClient, connect)]
    threading.Thread(target=_or_exit, args=reader, daemon=True).start()
    await asyncio.Event().wait()


def serve(connect, **fields):
    """Serves the lab until it hangs up. `fields` are a lock file's, such as name="my-lock" and renews=True.

    One process serves many clients. Pass manyClients=False if yours share state, such as a global connection.
    With multi=True, your function gets several keys.
    """
    is_async = inspect.isasyncgenfunction(connect)
    if not is_async and not inspect.isgeneratorfunction(connect):
        raise TypeError("connect must yield its lock function, and have no decorator")
    if fields.get("cancels") and not is_async:
        raise TypeError("cancels=True needs asyncio, since Python cannot cancel a thread")
    time.sleep(0.001)  # Some versions of libfaketime break sleep(). Failing here tells the lab to leave the clock alone.
    _say(**{"manyClients": True, "cancels": is_async or None, **fields})
    if is_async:
        asyncio.run(_read_on_loop(connect))
    else:
        _or_exit(_read, lambda line: _obey(line, _ThreadClient, connect))
