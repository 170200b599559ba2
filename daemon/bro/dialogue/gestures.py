"""What the owner sends besides words: files, reactions, and the deletion or edit of a message."""

import re
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bro.attachments import Attached, Medium, described_in, linked_in
from bro.dialogue.reading.parse import Via
from bro.dialogue.router import Router
from bro.dialogue.running import joined
from bro.errors import Refusal
from bro.features.answers import Answer, Deferred, Reply
from bro.features.command import Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.features.ports import PROMPT_TOPIC, Prompt, PromptKind
from bro.features.work import Action, Moment, Reaction
from bro.language.sentence import Intent, Sentence
from bro.nostr import nip17
from bro.nostr.chat import Form
from bro.runtime.attempts import attempt
from bro.store.exchanges import Exchanges
from bro.store.ledger import Ledger
from bro.store.queue import Origin, Request
from bro.store.sent import Sent, Topic
from bro.text import excerpt

part = Part()

# Flotilla sends a caption and its file as two messages, a second apart.
_CAPTION_SECONDS = (1, 2)
# By NIP-25, "+" and an empty reaction are likes.
_AGREES = dict.fromkeys(["", *"+👍👌✅✔☑🆗"], True) | dict.fromkeys("-👎❌✖🚫⛔", False)
_VARIANTS = re.compile("[\\s\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")  # such as skin tones
# An edit's two halves are published together, in either order.
_QUICKEST_EDIT = 2
_OTHER_HALF_WAIT = 1.5


@dataclass(frozen=True)
class Edit:
    """The message `id` is the new wording of the `originals`, which have already run."""

    originals: list[str]
    id: str
    text: str
    kind: int
    tags: list[list[str]]
    reply_to: str | None


class Gestures:
    """Stands before the router, which reads only words."""

    def __init__(self, router: Router, exchanges: Exchanges, ledger: Ledger, sent: Sent) -> None:
        self._router = router
        self._exchanges = exchanges
        self._ledger = ledger
        self._sent = sent
        self._suspected: tuple[int, float] | None = None  # a date, and until when to wait
        self._new_words_until = 0.0

    def route(self, ctx: Context, request: Request) -> Answer:
        if request.kind == nip17.REACTION:
            return self._react(ctx, request)
        if request.kind == nip17.DELETION:
            return self._offer_to_take_back(ctx, request)
        if originals := self._edited_by(request):
            return self._offer_to_replace(ctx, request, originals)
        return self.run(ctx, request)

    def run(self, ctx: Context, request: Request) -> Answer:
        if request.kind == nip17.FILE:
            return self._take_file(ctx, request)
        if "://" not in request.text:
            return self._router.route(ctx, request)
        attached = linked_in(request.text, request.tags)
        if not attached.links or ctx.prompts.replied_question(request.reply_to, request.origin):
            return self._router.route(ctx, request)
        return self._take_links(ctx, request, attached)

    # Files

    def _take_file(self, ctx: Context, request: Request) -> Answer:
        attached = described_in(request.text, request.tags)
        taken = None
        if not attached.caption and attached.links[0].claimed_medium is not Medium.SOUND:
            taken = self._join_earlier_words(ctx, attached, request.created_at)
        taken = taken or _hand_over(ctx, attached, None)
        return taken or Reply(ctx.t("no_files"), settled=False)

    def _join_earlier_words(self, ctx: Context, attached: Attached, date: int) -> Answer:
        """The file goes with what the words just before it made, or else takes them as caption."""
        soonest, latest = _CAPTION_SECONDS
        dates = (date - latest, date - soonest)
        if changes := self._exchanges.changes_dated(*dates):
            made = self._exchanges.things_of(changes[-1])
            return _hand_over(ctx, attached, made[0] if made else None)
        said = self._exchanges.idle_sentence(*dates)
        if not (said.text and Sentence(said.text, said.intent).may_be_a_caption):
            return None
        taken = _hand_over(ctx, replace(attached, caption=said.text), None)
        if isinstance(taken, Deferred):
            return replace(taken, postscript=ctx.t("caption_taken", text=excerpt(said.text)))
        return taken

    def _take_links(self, ctx: Context, request: Request, attached: Attached) -> Answer:
        """The words around a link are its caption, unless they are plainly a command."""
        parse = self._router.read_now(ctx, request.text)
        is_plain = parse.via in (Via.TAG, Via.PATTERN) or parse.sentence.intent == Intent.REMIND
        if parse.command is None or not is_plain:
            return _hand_over(ctx, attached, None) or self._router.route(ctx, request)
        answer = self._router.route(ctx, request)
        if parse.command.effect is not Effect.WRITES or not isinstance(answer, Reply):
            return answer
        if not (answer.settled and answer.about):
            return answer
        taken = _hand_over(ctx, attached, answer.about)
        if taken and answer.about[0] == "note":
            return taken
        return joined(ctx, [answer, taken]) if taken else answer

    # Reactions

    def _react(self, ctx: Context, request: Request) -> Answer:
        """None unless it answers something, since most reactions only mean "thanks"."""
        topic = self._sent.topic_of(request.reply_to)
        agrees = _AGREES.get(_VARIANTS.sub("", request.text))
        if topic is None or agrees is None:
            return None
        kind, number = topic
        if kind == PROMPT_TOPIC:
            return self._answer_prompt(ctx, request, number, agrees)
        for reaction in ctx.registry.all(Reaction):
            if reaction.kind == kind:
                return attempt(
                    ctx.of(reaction.feature), partial(ctx.invoke, reaction, number, agrees)
                )
        return None

    def _answer_prompt(self, ctx: Context, request: Request, id: int, agrees: bool) -> Answer:
        """A late 👍 must not fall on whichever other prompt is open by then."""
        if not any(prompt.id == id for kind in PromptKind for prompt in ctx.prompts.all_open(kind)):
            raise Refusal("reaction_too_late")
        word = ctx.t("word_yes" if agrees else "word_no")
        return self._router.route(ctx, replace(request, text=word))

    # Deletions and edits

    def suspect_edit(self, request: Request) -> None:
        """Either half of an edit waits a moment for the other, so that one offer is made."""
        deadline = time.monotonic() + _OTHER_HALF_WAIT
        self._new_words_until = 0
        if request.kind == nip17.DELETION:
            has_run = any(self._exchanges.change_by(tag[1]) for tag in request.tags)
            if has_run and self._suspected is None:
                self._new_words_until = deadline
            return
        if request.form != Form.NIP17:  # apps edit no other form
            return
        # A late message that is dated as one that has run may be its edit.
        date = request.created_at
        is_late = request.received_at - date >= _QUICKEST_EDIT
        if is_late and len(self._exchanges.changes_dated(date, date)) == 1:
            self._suspected = date, deadline

    def awaits_other_half(self) -> bool:
        return time.monotonic() < self._new_words_until or self._awaits_deletion()

    def _awaits_deletion(self) -> bool:
        if self._suspected is None:
            return False
        date, deadline = self._suspected
        changes = self._exchanges.changes_dated(date, date)
        if time.monotonic() > deadline or set(changes) <= set(self._ledger.deleted_of_date(date)):
            self._suspected = None
        return self._suspected is not None

    def _offer_to_take_back(self, ctx: Context, request: Request) -> Answer:
        being_replaced = {
            original
            for prompt in _offers(ctx, replace_original)
            for original in prompt.payload["originals"]
        }
        deleted = [tag[1] for tag in request.tags if tag[1] not in being_replaced]
        undoable = [each for each in deleted if ctx.can_undo(each)]
        if undoable:
            text = ctx.t("offer_take_back", count=len(undoable), what=self._things(ctx, undoable))
            return ctx.confirm(text, take_back_deleted, undoable)
        if any(map(self._exchanges.change_by, deleted)):
            return Reply(ctx.t("deleted_stays"), settled=False)
        return None

    def _edited_by(self, request: Request) -> list[str]:
        """An edit is a deletion, and a new message that bears the same date."""
        if request.origin is not Origin.PHONE:
            return []
        deleted = self._ledger.deleted_of_date(request.created_at)
        return [
            each for each in deleted if self._exchanges.may_have_changed(each, request.created_at)
        ]

    def _offer_to_replace(self, ctx: Context, request: Request, originals: list[str]) -> Answer:
        for prompt in _offers(ctx, take_back_deleted):
            if set(prompt.payload) <= set(originals):
                ctx.prompts.close(prompt.id)
        for prompt in _offers(ctx, replace_original):  # of an earlier edit
            if set(prompt.payload["originals"]) <= set(originals):
                ctx.prompts.close(prompt.id)
        key = "offer_replace" if any(map(ctx.can_undo, originals)) else "offer_run_again"
        text = ctx.t(key, text=excerpt(request.text, 200), what=self._things(ctx, originals))
        edit = Edit(
            originals, request.id, request.text, request.kind, request.tags, request.reply_to
        )
        return ctx.confirm(text, replace_original, edit)

    def _things(self, ctx: Context, message_ids: list[str]) -> str:
        """What those messages made, a line each."""
        topics = [topic for each in message_ids for topic in self._exchanges.things_of(each)]
        things = filter(None, map(ctx.thing, topics[:10]))
        return "".join(f"\n• {excerpt(thing.label, 120)}" for thing in things)


@part.action()
def take_back_deleted(ctx: Context, message_ids: list[str], answer: str) -> Answer:
    return joined(ctx, [ctx.undo(each) for each in reversed(message_ids)], "\n")


@part.action()
def replace_original(
    ctx: Context, edit: Edit, answer: str, gestures: Given[Gestures], exchanges: Given[Exchanges]
) -> Answer:
    assert ctx.request is not None
    undone = [ctx.undo(each) for each in reversed(edit.originals) if ctx.can_undo(each)]
    # Under its own id, so that a second edit finds what this one did.
    request = replace(
        ctx.request,
        id=edit.id,
        text=edit.text,
        kind=edit.kind,
        tags=edit.tags,
        reply_to=edit.reply_to,
    )
    done = gestures.run(replace(ctx, request=request), request)
    if isinstance(done, Reply):
        exchanges.showed(edit.id, done.things)
    return joined(ctx, [*undone, done])


def _hand_over(ctx: Context, attached: Attached, made: Topic | None) -> Answer:
    for hook in ctx.registry.hooks(Moment.ATTACHED):
        if answer := attempt(ctx.of(hook.feature), partial(ctx.invoke, hook, attached, made)):
            return answer
    return None


def _offers(ctx: Context, action: Action[Any]) -> list[Prompt]:
    return [each for each in ctx.prompts.all_open(PromptKind.CONFIRM) if each.action == action.name]
