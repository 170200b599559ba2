"""A stand-in for Ollama's `POST /api/chat`, for answers and faults that no real model gives on demand."""

import asyncio
import json
from contextlib import suppress

HANG = object()
HANG_UP = object()
CUT_SHORT = "They have a"


class ScriptedOllama:
    """An answer is a text, a JSON value, a fault, or a function of the request. The last one is repeated."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.requests = []
        self.asked = asyncio.Event()
        self.may_answer = asyncio.Event()
        self.may_answer.set()
        self._handlers = set()

    async def start(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.settings = {
            "url": f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}",
            "model": "scripted",
        }
        return self

    async def stop(self):
        self._server.close()
        for handler in self._handlers:
            handler.cancel()
        await asyncio.gather(*self._handlers)

    @property
    def last_prompt(self):
        return "\n".join(message["content"] for message in self.requests[-1]["messages"])

    async def _serve(self, reader, writer):
        self._handlers.add(asyncio.current_task())
        with suppress(asyncio.IncompleteReadError, asyncio.CancelledError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            length = int(head.partition("content-length:")[2].split()[0])
            writer.write(await self._respond(json.loads(await reader.readexactly(length))))
        writer.close()

    async def _respond(self, request):
        self.requests.append(request)
        self.asked.set()
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(request) if callable(answer) else answer
        await (asyncio.Event() if answer is HANG else self.may_answer).wait()
        if answer is HANG_UP:
            return b""
        content = answer if isinstance(answer, str) else json.dumps(answer)
        body = json.dumps(
            {
                "model": request["model"],
                "message": {"role": "assistant", "content": content},
                "done": True,
                "done_reason": "length" if answer is CUT_SHORT else "stop",
            }
        )
        return f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode()
