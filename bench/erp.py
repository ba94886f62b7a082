"""A business system that costs almost nothing: `python -m bench.erp PORT TLS_PORT PEM`.

`/wait/N` answers after N milliseconds and `/drip` never finishes. On the first port, a TLS
handshake stalls.
"""

import asyncio
import re
import ssl
import sys

import uvloop

BODY = b'{"number": "20260412", "state": "paid", "amount": 242.0}'
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
REQUEST = re.compile(rb"(?:GET|POST) /(?:wait/(\d+)|(drip))?")


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        if not (request := REQUEST.match(data)):
            return
        if request[2]:
            self.send(HEAD % 1_000_000, then=self.drip)
        elif request[1]:
            asyncio.get_running_loop().call_later(int(request[1]) / 1000, self.answer)
        else:
            self.answer()

    def answer(self):
        self.send(HEAD % len(BODY) + BODY)

    def drip(self):
        self.send(b" ", then=self.drip)

    def send(self, data, then=None):
        if not self.transport.is_closing():
            self.transport.write(data)
            if then:
                asyncio.get_running_loop().call_later(0.05, then)


async def serve(port, tls_port, pem):
    loop, tls = asyncio.get_running_loop(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    await loop.create_server(Connection, "127.0.0.1", tls_port, ssl=tls, backlog=2048)
    await (await loop.create_server(Connection, "127.0.0.1", port, backlog=2048)).serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
