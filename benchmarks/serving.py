"""The server with 32 clients beside one, each of which sends a sentence and waits for its answer."""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle

from benchmarks.measure import Row
from benchmarks.runs import environment

CLIENTS = 32
SENTENCES = {
    "ner": "Ada Lovelace met Charles Babbage in London on day {} of a long and rainy summer.",
    "translate": "{} Kinder spielen mit einem braunen Hund am Strand.",
}


def beside_one_client(seconds: float) -> Iterator[Row]:
    command = [sys.executable, "-m", "rnnsuite", "serve", *SENTENCES, "--port=0", "--no_page", "--device=cpu"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
            for name in SENTENCES:
                # The first round loads the kernels.
                _, one, many = (asyncio.run(_rate(port, name, n, 2 * seconds)) for n in (CLIENTS, 1, CLIENTS))
                yield Row(
                    f"serving `{name}` to {CLIENTS} clients",
                    f"{many:,.0f}/s",
                    "one client",
                    f"{one:,.0f}/s",
                    many / one,
                )
        finally:
            server.terminate()


async def _rate(port: int, name: str, clients: int, seconds: float) -> float:
    """Over bare sockets, since a client library would take more of the machine than the server does."""
    began, numbers = time.perf_counter(), cycle(range(2, 100))

    async def client() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        answered = 0
        while time.perf_counter() < began + seconds:
            body = json.dumps({"inputs": [SENTENCES[name].format(next(numbers))]})
            head = f"POST /v1/models/{name}/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
            writer.write((head + body).encode())
            answer = await reader.readuntil(b"\r\n\r\n")
            assert answer.startswith(b"HTTP/1.1 200"), answer
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", answer)[0]))
            answered += 1
        writer.close()
        return answered

    return sum(await asyncio.gather(*(client() for _ in range(clients)))) / (time.perf_counter() - began)
