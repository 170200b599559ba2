"""Operations called from outside the process, each request taking effect once."""

import inspect

from bro.control import ControlRequest, ControlResponse, failure
from bro.errors import FEATURE_FAULTS, BroError, InputError
from bro.features.command import Effect
from bro.features.context import Context, Contexts
from bro.features.work import Operation
from bro.jsonio import Json
from bro.language.markers import unmarked
from bro.runtime.attempts import apology
from bro.store.queue import Origin, Request


class Operations:
    def __init__(self, contexts: Contexts) -> None:
        self._contexts = contexts

    async def respond(self, message: ControlRequest) -> ControlResponse:
        now = self._contexts().now()
        request = Request(message["id"], Origin(message["origin"]), "", int(now), now)
        ctx = self._contexts(request=request)
        try:
            operation = ctx.registry.find(Operation, message["operation"])
            ctx = ctx.of(operation.feature)
            return {"value": await _run(ctx, operation, message["arguments"])}
        except BroError as error:
            return failure(unmarked(ctx.explain(error)), error.exit_code)
        except FEATURE_FAULTS as error:  # one broken operation must not stop the daemon
            return failure(unmarked(apology(ctx, error).text), 1)


async def _run(ctx: Context, operation: Operation, arguments: Json) -> Json:
    is_tool_call = ctx.origin is Origin.AGENT and operation.tool is not None
    if ctx.origin is not Origin.TERMINAL and not is_tool_call:
        raise InputError(f"{operation.name} is not open to agents")
    checked = operation.checked(arguments)
    if inspect.iscoroutinefunction(operation.run):
        return operation.result.dump(await ctx.invoke(operation, **checked))

    def run() -> Json:
        return operation.result.dump(ctx.invoke(operation, **checked))

    return run() if operation.effect is Effect.READS else ctx.once(run)
