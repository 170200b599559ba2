"""Starting the workers. The daemon itself loads no decoder, and no HTTP client."""

import logging
from dataclasses import asdict, dataclass
from typing import TypeVar

from pydantic import TypeAdapter

from bro import process
from bro.jsonio import dump_json, parse_json
from bro_handlers.files.worker.protocol import Outcome, Task, Trouble

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# What a worker may take to start, on top of its task's own time.
START_SECONDS = 60

_GIGABYTE = 2**30
_OUTPUT_BYTES = 4 * 2**20
# Idle threads spin, and each thread's own heap would count against the limit on memory.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


@dataclass(frozen=True)
class Worker:
    """`turns` are shared by all the owners of a station. `memory_bytes` is address space."""

    module: str
    memory_bytes: int
    turns: process.Turns

    async def run(self, task: Task, result: type[Result], *, seconds: float) -> Result:
        """Do one `task` in a new process. Raises `Trouble` if that fails, or passes a limit."""
        async with self.turns:
            outcome = await self._exchange(dump_json(asdict(task)), seconds)
        if "trouble" in outcome:
            raise Trouble(outcome["trouble"], **outcome["values"])
        return TypeAdapter(result).validate_python(outcome["result"])

    async def _exchange(self, task: str, seconds: float) -> Outcome:
        done = await process.run(
            process.python(f"bro_handlers.files.worker.{self.module}"),
            process.Limits(seconds, _OUTPUT_BYTES, self.memory_bytes),
            stdin=task.encode(errors="replace"),
            env=process.environment() | _FRUGAL,
        )
        if done.timed_out:
            raise Trouble("too_slow", seconds=round(seconds))
        if done.code != 0:
            raise self._crash(done)
        outcome: Outcome = parse_json(done.output.splitlines()[-1])
        return outcome

    def _crash(self, done: process.Finished) -> Trouble:
        if done.code is None or done.code < 0:
            return Trouble("too_heavy")
        # Only the error's type, since its message may quote the file.
        last_line = done.errors.decode(errors="replace").strip().rpartition("\n")[2]
        error = last_line.partition(":")[0][:60]
        log.error("the %s worker failed with %s", self.module, error)
        return Trouble("worker_failed", error=error)


FETCHING = Worker("fetching", 3 * _GIGABYTE, process.Turns(4))
UPLOADING = Worker("uploading", _GIGABYTE, process.Turns(4))
PROBING = Worker("probing", _GIGABYTE, process.Turns(4))
DOCUMENTS = Worker("documents", 2 * _GIGABYTE, process.Turns(1))
SPEECH = Worker("speech", 8 * _GIGABYTE, process.Turns(1))
