"""What the hand-written peers share."""

import hashlib
import hmac
import json
import os
import sqlite3
import threading
import time

from redis import Redis
from rq import Queue

ERP = os.environ["ERP_URL"]
SECRET = os.environ["MIDCALL_VAPI_SECRET"].encode()

queue = Queue(connection=Redis.from_url(os.environ["MIDCALL_REDIS_URL"]))
lock = threading.Lock()
db = sqlite3.connect("peer.db", check_same_thread=False, isolation_level=None)
db.executescript(
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
    "CREATE TABLE IF NOT EXISTS log (at, call_id, tool, arguments, reply)"
)


def verify(body, headers):
    signed = headers["x-timestamp"].encode() + b"." + body
    expected = hmac.new(SECRET, signed, hashlib.sha256).hexdigest()
    if not hmac.compare_digest(expected, headers["x-signature"]):
        raise PermissionError


def parse(body, headers):
    verify(body, headers)
    message = json.loads(body)["message"]
    item = message["toolCallList"][0]
    return (
        message["call"]["id"],
        item["id"],
        item["function"]["name"],
        item["function"]["arguments"],
    )


def enqueue(arguments):
    queue.enqueue("jobs.request_callback", arguments)
    return "I'll pass that on."


def log(call_id, tool, arguments, say):
    with lock:
        row = (time.time(), call_id, tool, json.dumps(arguments), say)
        db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", row)


def reply(call_id, invocation_id, tool, arguments, say):
    log(call_id, tool, arguments, say)
    return {"results": [{"name": tool, "toolCallId": invocation_id, "result": say}]}
