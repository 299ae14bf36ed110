"""A Celery task. Run as a program, this is the client that enqueues it and prints the ledger."""
import json
import os
import signal
import socket
import time

import redis
from celery import Celery

URL = os.environ["REDIS_URL"]
app = Celery("tasks", broker=URL, backend=URL)
app.conf.broker_transport_options = {"visibility_timeout": 5}
ledger = redis.Redis.from_url(URL)


@app.task(bind=True, name="work")
def work(self):
    def note(event):
        line = {"event": event, "job": self.request.id, "pod": socket.gethostname(), "t": time.time() * 1000}
        ledger.rpush("ledger", json.dumps(line))

    note("started")
    time.sleep(6)
    note("finished")


def relay(seconds):
    time.sleep(seconds)
    while line := ledger.lpop("ledger"):
        print(line.decode(), flush=True)


def main():
    stopping = []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    while not stopping:
        print(json.dumps({"event": "enqueued", "job": work.delay().id}), flush=True)
        relay(0.5)
    while ledger.llen("celery") or ledger.hlen("unacked"):
        # Workers look for overdue tasks only every 100 s.
        with app.connection_for_write() as connection:
            connection.default_channel.qos.restore_visible(interval=1)
        relay(0.5)
    # Celery acknowledges a task as it begins, so the broker does not know of those in progress.
    relay(8)
    print(json.dumps({"event": "settled"}), flush=True)


if __name__ == "__main__":
    main()
