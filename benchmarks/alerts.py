"""From a POST to the relay, and a storm of 10,000 alerts beside the chat.

python -m benchmarks.alerts [STORM]
"""

import asyncio
import socket
import statistics
import sys
import time

from benchmarks._rig import cpu_seconds, p99, resident_mb, rig

POSTS = 200
SENDERS = 16


class Poster:
    """One kept-alive connection, with a client light enough not to be measured."""

    async def connect(self, port):
        async with asyncio.timeout(60):
            while True:
                try:
                    self._reader, self._writer = await asyncio.open_connection("127.0.0.1", port)
                    return self
                except ConnectionError:
                    await asyncio.sleep(0.05)

    async def post(self, topic, text):
        head = f"POST /{topic} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(text)}\r\n\r\n"
        self._writer.write((head + text).encode())
        status = await self._reader.readline()
        await self._reader.readuntil(b"}")
        assert b" 200 " in status, status


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def spread(samples):
    return f"median {statistics.median(samples):.1f} ms, p99 {p99(samples):.1f} ms"


async def latency():
    async with rig(alerts={"per_minute": 0}) as bench:
        await bench.home.start()
        await bench.ask("#alerts")
        print(f"Memory with the intake off: {resident_mb(bench.home.process.pid):.0f} MB")
        port = free_port()
        bench.home.configure(intake={"listen": f"127.0.0.1:{port}"})
        poster, stopwatch, samples = await Poster().connect(port), bench.stopwatch, []
        for n in range(POSTS):
            seen, started = stopwatch.replies, time.perf_counter()
            await poster.post("bench", f"alert {n}")
            await stopwatch.until(lambda seen=seen: stopwatch.replies > seen)
            samples.append(1000 * (time.perf_counter() - started))
        print(f"From a POST to the relay: {spread(samples)}")


async def storm(size):
    port = free_port()
    async with rig(intake={"listen": f"127.0.0.1:{port}"}) as bench:
        await bench.home.start()
        await bench.phone.connect(bench.relay)
        pid, numbers = bench.home.process.pid, iter(range(size))

        async def keep_posting():
            poster = await Poster().connect(port)
            for n in numbers:
                await poster.post("storm", f"error {n} on the array")

        calm = [await bench.ask("#pauses") for _ in range(100)]
        cpu, started, during = cpu_seconds(pid), time.perf_counter(), []
        posting = asyncio.gather(*(keep_posting() for _ in range(SENDERS)))
        while not posting.done() or len(during) < 2:
            during.append(await bench.ask("#pauses"))
            await asyncio.sleep(0.05)
        await posting
        seconds, cpu = time.perf_counter() - started, cpu_seconds(pid) - cpu
        print(f"{size:,} alerts taken in {seconds:.1f} s, with {cpu:.1f} s of the daemon's CPU")
        print(f"A reply before the storm: {spread(calm)}; during it: {spread(during)}")

        def accounted_for():
            texts = [each.text for each in bench.phone.notices]
            return sum(int(text.split()[1]) if "were held" in text else 1 for text in texts)

        print("Waiting for the last summary, which a long storm puts off by up to 15 minutes")
        async with asyncio.timeout(1200):
            while accounted_for() < size:
                await asyncio.sleep(1)
        assert accounted_for() == size
        print(f"They reached the phone as {len(bench.phone.notices)} messages")
        print(f"Memory after the storm: {resident_mb(pid):.0f} MB")


async def main():
    await latency()
    await storm(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)


if __name__ == "__main__":
    asyncio.run(main())
