"""Lets containers reach a harness that listens on no network of theirs.

The harness dials the published port and sends "TOKEN LANE\\n". When a container
connects to the port numbered LANE, the relay sends the harness one byte, and
from then on copies bytes both ways.
"""

import asyncio
import contextlib
import functools
import hmac
import os

Peer = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()


async def serve_harness(
    lanes: dict[bytes, asyncio.Queue[Peer]], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with contextlib.suppress(OSError, ValueError):
        token, lane = (await reader.readline()).split()
        if hmac.compare_digest(token, os.environb[b"ICETRIAL_TOKEN"]) and lane in lanes:
            lanes[lane].put_nowait((reader, writer))
            return
    writer.close()


async def serve_container(waiting: asyncio.Queue[Peer], reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    harness_reader, harness_writer = await waiting.get()
    while harness_reader.at_eof() or harness_writer.is_closing():
        harness_writer.close()
        harness_reader, harness_writer = await waiting.get()
    with contextlib.closing(writer), contextlib.closing(harness_writer):
        harness_writer.write(b"\n")
        await asyncio.gather(copy(reader, harness_writer), copy(harness_reader, writer))


async def main() -> None:
    host = os.environ["ICETRIAL_HOST"]
    lanes: dict[bytes, asyncio.Queue[Peer]] = {lane: asyncio.Queue() for lane in os.environb[b"ICETRIAL_LANES"].split()}
    for lane, waiting in lanes.items():
        await asyncio.start_server(functools.partial(serve_container, waiting), host, int(lane))
    server = await asyncio.start_server(functools.partial(serve_harness, lanes), host, int(os.environ["ICETRIAL_PORT"]))
    print("relay is listening", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
