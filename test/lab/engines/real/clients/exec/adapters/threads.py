"""A lock with no server, which does what its key says. kits.test.ts drives it."""

import threading
from contextlib import contextmanager

import locklab


def connect(lab):
    print("chatter")
    if "REFUSE" in lab.env:
        raise OSError(lab.env["REFUSE"])
    if "HANG" in lab.env:
        threading.Event().wait()
    closed = threading.Event()

    @contextmanager
    def lock(key, *also):
        if key == "wait":
            closed.wait()
            raise OSError("closed")
        facts = f"{lab.servers[0]['port']} {lab.ttl_ms} {lab.wait_ms} {lab.deployment} {lab.master_name}"
        lease = locklab.Lease(2**62 + 1, {"key": " ".join([facts, *also]), "value": str(threading.get_ident())})
        if key == "invalid":
            lease = locklab.Lease(is_valid=lambda: False)
        if key == "lost":
            lease = locklab.Lease(signs=True)
            lease.lose()
        try:
            yield key != "busy" and lease
        except locklab.WorkFailed:
            raise OSError("saw the failure")

    yield lock
    closed.set()


locklab.serve(connect, name="é\n", multi=True)
