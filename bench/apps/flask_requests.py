import threading

import requests
from flask import Flask, request

from bench.apps import by_hand

app = Flask(__name__)
local = threading.local()


@app.post("/vapi")
def vapi():
    call_id, invocation_id, tool, arguments = by_hand.parse(request.get_data(), request.headers)
    if tool == "invoice_status":
        if not hasattr(local, "session"):
            local.session = requests.Session()
        invoice = local.session.get(f"{by_hand.ERP}/invoices", params=arguments, timeout=4).json()
        say = f"The invoice is {invoice['state']}."
    else:
        say = by_hand.enqueue(arguments)
    return by_hand.reply(call_id, invocation_id, tool, arguments, say)
