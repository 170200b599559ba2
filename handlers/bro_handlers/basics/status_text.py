"""`#status`: the core's report, in words."""

from collections.abc import Iterator

from bro.api import Context, RelayStatus, StatusReport


def describe(ctx: Context, report: StatusReport) -> str:
    return "\n".join(_lines(ctx, report))


def _lines(ctx: Context, report: StatusReport) -> Iterator[str]:
    yield ctx.t("status_heading", instance=report["instance"], mode=ctx.t(f"mode_{report['mode']}"))
    yield from (f"⚠ {trouble}" for trouble in report["troubles"])
    if report["running"]:
        relays = report["relays"]
        yield ctx.t(
            "status_relays",
            connected=sum(relay["connected"] for relay in relays),
            total=len(relays),
        )
        yield from (_relay(ctx, relay) for relay in relays)
    else:
        yield ctx.t("status_stopped")
    waiting = [
        ctx.t(f"queue_{name}", count=count) for name, count in report["queues"].items() if count
    ]
    yield ctx.t("status_waiting", listing=", ".join(waiting) or ctx.t("nothing"))
    if report["undelivered"]["count"]:
        yield ctx.t("status_undelivered", **report["undelivered"])
    ignored = [
        f"{ctx.t(f'ignored_{reason}')} {count}" for reason, count in report["ignored"].items()
    ]
    yield ctx.t("status_ignored", listing=", ".join(ignored) or ctx.t("nothing"))
    for service, facts in (("embedding", report["embedding"]), ("llm", report["llm"])):
        has_failed = facts["trouble"] and facts["state"] != "off"
        state = ctx.t("state_failed" if has_failed else f"state_{facts['state']}", **facts)
        yield ctx.t(f"status_{service}", state=state, model=facts["model"].rpartition("/")[2])
    yield from report["features"]


def _relay(ctx: Context, relay: RelayStatus) -> str:
    notes = [*relay["troubles"]]
    if relay["dropped_frames"]:
        notes.append(ctx.t("dropped_frames", count=relay["dropped_frames"]))
    mark = "✓" if relay["connected"] and not relay["troubles"] else "✗"
    return f"{mark} {relay['url']}" + (f": {'; '.join(notes)}" if notes else "")
