"""The operations behind `bro peer` and `bro init --join`."""

from collections.abc import Iterator

from bro.bus import names
from bro.bus.invitation import Invitation
from bro.bus.key_record import KeyRecord
from bro.bus.sending import Bus
from bro.chat.holding import Holding
from bro.chat.rivalry import Rivalry
from bro.control.results import Joined, ListedMember, Rekeyed, TakenOver
from bro.errors import InputError
from bro.features.command import Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.features.ports import machine_of
from bro.features.profile import Profile
from bro.nostr.keys import Keys
from bro.store.outbox import Outbox

part = Part()


@part.operation("peer.invite", effect=Effect.WRITES)
async def invite(
    ctx: Context, bus: Given[Bus], rivalry: Given[Rivalry], key: Given[KeyRecord]
) -> Invitation:
    """A coroutine, whose result is not stored: it holds the key."""
    _at_home_only(bus, rivalry)
    with ctx.db.transaction():
        if bus.keys is None:
            key.renew()
        ticket = names.issue_ticket(ctx)
    assert bus.keys is not None
    members = {each.key: each.instance for each in bus.members.all()} | {
        bus.home: ctx.settings.instance.name
    }
    return Invitation.model_validate(
        {
            "bus_key": bus.keys.secret.hex(),
            "ticket": ticket,
            "home": bus.home,
            "members": members,
            "relays": ctx.settings.relays.urls,
            "lang": ctx.lang,
            "timezone": ctx.timezone,
        }
    )


@part.operation("peer.join", effect=Effect.WRITES)
def join(ctx: Context, invitation: Invitation, bus: Given[Bus], profile: Given[Profile]) -> Joined:
    """It publishes nothing by itself: the first start or the first message says hello."""
    if invitation.home != bus.home or bus.is_home:
        raise InputError(
            "this invitation is from another home than the one this machine has joined"
        )
    if bus.keys is None and bus.machine in invitation.machines:
        ctx.db.set_fact("bus.succeeded_at", ctx.now())
    bus.replace_key(Keys(bytes.fromhex(invitation.bus_key)).secret.hex())
    bus.members.keep_only(invitation.members)
    for key, instance in invitation.members.items():
        if key == bus.home or machine_of(instance) != bus.machine:
            bus.members.record(key, instance, 0)
    if invitation.ticket:
        ctx.db.set_fact("bus.proof", names.proof_of(invitation.ticket, bus.own_keys.public))
    ctx.db.set_fact("bus.refused", None)
    ctx.db.set_fact("bus.fresh", True)
    if profile.is_daemon:
        bus.say_hello()
    return {"home": invitation.home_instance}


@part.operation("peer.rekey", effect=Effect.DESTROYS)
def rekey(ctx: Context, bus: Given[Bus], rivalry: Given[Rivalry], key: Given[KeyRecord]) -> Rekeyed:
    _at_home_only(bus, rivalry)
    if bus.keys is None:
        raise InputError("no peer has been invited, so there is no bus key to replace")
    shut_out = [each.instance for each in bus.members.all()]
    key.renew()
    return {"shut_out": shut_out}


@part.operation("peer.list")
async def list_members(ctx: Context, bus: Given[Bus]) -> list[ListedMember]:
    await bus.refresh()
    return [
        {
            "instance": each.instance,
            "role": "home" if each.is_home else "peer",
            "last_heard": ctx.local(int(each.seen_at)).isoformat() if each.seen_at else None,
            "unconfirmed": bus.members.unconfirmed(each.key),
        }
        for each in bus.members.all()
    ]


@part.operation("peer.takeover", effect=Effect.WRITES)
def take_over(
    ctx: Context,
    bus: Given[Bus],
    rivalry: Given[Rivalry],
    holding: Given[Holding],
    outbox: Given[Outbox],
) -> TakenOver:
    had_stepped_down = rivalry.resume()
    if had_stepped_down:
        holding.hold_overdue()
        outbox.release_parked()
        bus.start_recovering()  # the other home has had the peers meanwhile
        bus.say_hello()
    return {"resumed": had_stepped_down, "held": holding.count}


@part.status
def status(
    ctx: Context, bus: Given[Bus], rivalry: Given[Rivalry], profile: Given[Profile]
) -> Iterator[str]:
    if rivalry.has_stepped_down:
        yield ctx.t("status_stepped_down")
    if profile.identity.mode == "self":
        yield ctx.t("status_bell_on" if ctx.rings else "status_bell_off")
    if bus.keys is None:
        return
    if bus.is_refused:
        yield ctx.t("status_refused", machine=bus.machine)
    for each in bus.members.all():
        heard = (
            ctx.t("heard", time=ctx.spell(each.seen_at)) if each.seen_at else ctx.t("never_heard")
        )
        count = bus.members.unconfirmed(each.key)
        yield ctx.t(
            "status_member_owed" if count else "status_member",
            name=each.instance,
            heard=heard,
            count=count,
        )
    if count := ctx.db.fact("bus.given_up"):
        yield ctx.t("status_given_up", count=count)


def _at_home_only(bus: Bus, rivalry: Rivalry) -> None:
    if not bus.is_home:
        raise InputError("this machine is a peer; run this on the home")
    if rivalry.has_stepped_down:
        raise InputError(
            "this home has stepped down; run this on the other one, or `bro peer takeover` first"
        )
