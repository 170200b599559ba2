"""Messages that open with a tag."""

from bro.errors import Refusal, nearest
from bro.features.command import Call, Command
from bro.features.context import Context
from bro.features.registry import Registry
from bro.language.grammar import split_tag
from bro.text import excerpt, fold

_SLIP = 0.7


def commands_tagged(registry: Registry, text: str) -> list[Command]:
    tagged = split_tag(text)
    return registry.tags.get(tagged[0], []) if tagged else []


def parse_tag(ctx: Context, tag: str, rest: str) -> Call:
    """Raises `Refusal` with the usage if no form of the tag fits."""
    calls = ctx.registry.parse_all(tag, rest)
    if not calls:
        usages = dict.fromkeys(command.usage(ctx.lang) for command in ctx.registry.tags[tag])
        raise Refusal("usage", usage="\n".join(usages))
    rivals = [call for call in calls if call.command.acts_on]
    if len(rivals) < 2 or rivals[0] is not calls[0]:
        return calls[0]
    return max(rivals, key=lambda call: _claim(ctx, call))


def unknown_tag(ctx: Context, text: str) -> str:
    """What to tell the owner, with the nearest tag of their own language."""
    tag, _ = split_tag(text) or ("", "")
    known = []
    for command in ctx.registry.commands.values():
        file = command.feature.catalog.files[ctx.lang]
        aliases = file.get("commands", {}).get(command.name, {}).get("aliases", ())
        known += [command.tag, *map(fold, aliases)]
    guess = nearest(tag, known, closeness=_SLIP)
    key = "unknown_tag_guess" if guess else "unknown_tag"
    lines = [ctx.t(key, tag=excerpt(tag, 40), guess=guess)]
    for name, cause in ctx.registry.skipped.items():  # the tag may be one of theirs
        lines.append(ctx.t("feature_skipped", name=name, cause=cause))
    return "\n".join(lines)


def _claim(ctx: Context, call: Call) -> tuple[bool, ...]:
    """How plainly a tag that two features share, such as `#done`, is meant for this one."""
    kind, number = call.command.acts_on or "", call.arguments.get("number")
    exists = bool(ctx.thing((kind, number)) if number else ctx.things(kinds=[kind]))
    return ctx.replied_to(kind) is not None, exists, ctx.frame.thing(kind) is not None
