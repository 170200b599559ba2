"""Reading a sentence: templates, then the owner's lessons, then the learnt margin."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from bro.dialogue import lessons
from bro.dialogue.reading import corrections, ellipsis, evidence, plain, sparing, telling
from bro.dialogue.reading.binding import bind, read_arguments
from bro.dialogue.reading.clauses import split_requests
from bro.dialogue.reading.parse import Parse, Via
from bro.dialogue.reading.references import without_times
from bro.features.command import Call, Effect
from bro.features.context import Context
from bro.language import dates, matching, mood
from bro.language.margin import NO_COMMAND, decide
from bro.language.sentence import Intent, Plain, Sentence
from bro.language.wordlists import listed
from bro.models.embedder import Embedder
from bro.models.intents.wording import Scores
from bro.text import words

AGREEING: dict[str, bool] = {Intent.YES: True, Intent.NO: False}

_LONGEST_READ = 1000
_BATCH = 128
_MEANING_WEIGHT = 0.55
# From this probability, the wording alone settles it and the embedder is not woken.
_SURE = 0.99
# A remark that names a day is easily taken for one of these, and would not be kept.
_SURE_OF_A_DAY: dict[str, float] = {Intent.AGENDA: 0.999, Intent.APPOINTMENT: 0.999}
_CONSIDERED = 0.01
_NAMED_BAN = math.expm1(evidence.NAMES_A_THING)
_OVERRULING = 0.7
_UNSURE_NAME = 0.6
_UNSURE_BARE_NAME = 0.9
# With no such thing, these are a mistake to report. "Paid the rent" is then only a jotting.
_NEEDS_ITS_THING = {Intent.REMOVE, Intent.SKIP, Intent.SUSPEND}
_NO_REQUEST = {*Plain, NO_COMMAND, *AGREEING}


class Reader:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def clauses(self, text: str, lang: str) -> list[str]:
        return split_requests(self._embedder.wording, text, lang)

    def wording_scores(self, text: str, lang: str) -> Scores:
        return self._embedder.wording.scores(text[:_LONGEST_READ], lang)

    def likeliest(self, text: str, lang: str) -> tuple[str, float]:
        """The intent that the wording alone suggests, and its probability."""
        return self._embedder.wording.likeliest(text[:_LONGEST_READ], lang)

    def needs_meaning(self, ctx: Context, text: str) -> bool:
        if self._embedder.is_off or mood.is_forwarded(text) or mood.is_small_talk(text):
            return False
        if lessons.intent_of(ctx, text):
            return False
        intent, chance = self.likeliest(text, ctx.lang)
        is_sure = chance >= _SURE_OF_A_DAY.get(intent, _SURE)
        return not is_sure and self._by_pattern(ctx, text) is None

    async def meanings(self, texts: Sequence[str]) -> list[Scores]:
        """Raises `Unavailable` without an embedder."""
        scores: list[Scores] = []
        for start in range(0, len(texts), _BATCH):
            batch = [text[:_LONGEST_READ] for text in texts[start : start + _BATCH]]
            scores += await self._embedder.call("intents", texts=batch)
        return scores

    def read(self, ctx: Context, text: str, meaning: Scores | None = None) -> Parse:
        """It changes nothing."""
        if mood.is_forwarded(text):
            return Parse(Sentence(text, Plain.PASTED))
        if mood.is_small_talk(text) and not self._by_pattern(ctx, text):
            return Parse(Sentence(text, Plain.CHATTER))
        if mood.forbids(text):
            return self._forbidding(ctx, text)
        if taught := lessons.intent_of(ctx, text):
            sentence = self._sentence(ctx, text, taught)
            if taught in _NO_REQUEST:
                return Parse(sentence)
            if bound := bind(ctx, sentence):
                return replace(bound[0], via=Via.LESSON)
        chances = _combined(self.wording_scores(text, ctx.lang), meaning or {})
        chances = evidence.Situation(ctx, text[:_LONGEST_READ], self._embedder.wording).weighed(
            chances
        )
        by_pattern = self._by_pattern(ctx, text)
        if by_pattern and not _is_overruled(ctx, by_pattern, chances):
            return by_pattern
        weighed = self._weigh(ctx, text, chances)
        if weighed.sentence.intent == Plain.FORBID:
            return _unwanted_reminder(ctx, text) or weighed
        is_read = weighed.via is Via.MARGIN or weighed.command is None
        return weighed if is_read or by_pattern is None else by_pattern

    def _forbidding(self, ctx: Context, text: str) -> Parse:
        is_objection = evidence.objects_to_appointment(ctx, text)
        bound = bind(ctx, Sentence(text, Intent.UNDO)) if is_objection else None
        if bound:
            return bound[0]
        return _unwanted_reminder(ctx, text) or Parse(Sentence(text, Plain.FORBID))

    def fits_a_pattern(self, ctx: Context, text: str) -> bool:
        return self._by_pattern(ctx, text) is not None

    def _by_pattern(self, ctx: Context, text: str) -> Parse | None:
        call = ctx.registry.match_sentence(text)
        if call is None:
            return None
        command = call.command
        if command.effect is not Effect.READS and mood.is_question(text):
            return None
        sentence = self._sentence(ctx, text, command.intents[0], given=call.arguments)
        if command.from_sentence:  # it has the last word: "remind me how to make jam" sets nothing
            arguments = read_arguments(ctx, command, sentence)
            if arguments is None:
                return None
            numbers = {name: call.arguments[name] for name in call.arguments.keys() & {"number"}}
            call = Call(command, numbers | arguments)
        return Parse(sentence, Via.PATTERN, command, [call])

    def _weigh(self, ctx: Context, text: str, chances: dict[str, float]) -> Parse:
        parses: dict[str, Parse] = {}
        names_a_thing = False
        weights = {NO_COMMAND: sum(chances.get(each, 0) for each in _NO_REQUEST) + 1e-9}
        for intent in sorted(chances.keys() - _NO_REQUEST, key=chances.__getitem__, reverse=True):
            bound = None
            if chances[intent] >= _CONSIDERED:
                bound = self._bind(ctx, self._sentence(ctx, text, intent, chances[intent]))
            if bound is None:
                weights[NO_COMMAND] += chances[intent] / 2
                continue
            parse, is_named = bound
            # Two intents that come to the same thing do not compete.
            name = next((each for each in parses if _are_alike(parses[each], parse)), intent)
            parses.setdefault(name, parse)
            by_words = telling.weight(ctx, parse, self._embedder.wording.vocabulary)
            weight = chances[intent] * math.exp(evidence.NAMES_A_THING * is_named + by_words)
            weights[name] = weights.get(name, 0) + weight
            names_a_thing |= is_named
        # "Don't cancel the dentist" names it just as well.
        weights[NO_COMMAND] += chances.get(Plain.FORBID, 0) * _NAMED_BAN * names_a_thing
        scores = {name: math.log(weight) for name, weight in weights.items()}
        chosen = decide(scores, self._embedder.thresholds)
        if chosen.command is not None:
            parse = parses[chosen.command]
            if chosen.command == Intent.REC and not chosen.is_sure:  # it is kept either way
                return Parse(Sentence(text, Plain.STATEMENT), margin=chosen.margin)
            via = Via.MARGIN if chosen.is_sure else Via.CLOSE_CALL
            return replace(parse, via=via, margin=chosen.margin)
        likeliest = _likeliest(chances)
        tag = partial(self._sentence, ctx)
        if likeliest == Intent.MORE and (again := ellipsis.asked_again(ctx, text, tag)):
            return Parse(again, margin=chosen.margin)
        sentence = self._plain_sentence(ctx, text, chances)
        if sentence.intent == Plain.QUESTION:
            sentence = ellipsis.completed(ctx, sentence, tag)
        is_lost = likeliest in _NEEDS_ITS_THING and chances[likeliest] > 0.5
        return Parse(sentence, margin=chosen.margin, is_lost=is_lost)

    def _bind(self, ctx: Context, sentence: Sentence) -> tuple[Parse, bool] | None:
        if bound := bind(ctx, sentence):
            return bound
        earlier = ctx.frame.intent
        if sentence.intent == Intent.MORE and earlier not in _NO_REQUEST:
            # "And on Friday?" asks for whatever was last asked for.
            return bind(ctx, Sentence(sentence, earlier, sentence.tagged, sentence.confidence))
        if earlier and self._names_nothing(ctx, sentence):
            names = ("thing",) if sentence.slots("new") else ("thing", "old")
            others = {slot: spans for slot, spans in sentence.tagged.items() if slot not in names}
            return bind(ctx, Sentence(sentence, sentence.intent, others, sentence.confidence))
        return None

    def _names_nothing(self, ctx: Context, sentence: Sentence) -> bool:
        if sentence.intent == Intent.CHANGE:
            return self._has_a_doubtful_name(ctx, sentence)
        if sentence.intent != Intent.REMOVE:
            return False
        # "Delete it, her father is paying": the order is whole before its reason begins.
        order, *reasons = mood.clauses(sentence)
        is_whole = len(matching.terms(order, ctx.lang)) <= 1 and bool(reasons)
        return is_whole and self.likeliest(order, ctx.lang)[0] in (Intent.REMOVE, Intent.UNDO)

    def _has_a_doubtful_name(self, ctx: Context, sentence: Sentence) -> bool:
        """The tagger takes an unknown word, such as a piece of slang, for a thing's name."""
        opening = sentence[:_LONGEST_READ]
        timed = [each for each in mood.clauses(opening) if dates.spans(each, ctx.lang)]
        # A name stands beside the new time. Any other clause only gives the reason.
        beside = " ".join(timed) or opening
        names = [each for each in sentence.slots("thing") if each in beside]
        if not any(character.isalpha() for character in without_times(" ".join(names), ctx.lang)):
            return True
        surety = self._embedder.wording.surety(opening, ctx.lang, sentence.intent, "thing")
        is_named = any(matching.is_determined(each, sentence) for each in names)
        return surety < (_UNSURE_NAME if is_named else _UNSURE_BARE_NAME)

    def _plain_sentence(self, ctx: Context, text: str, chances: Mapping[str, float]) -> Sentence:
        intent, confidence = plain.kind_of(ctx, text, chances)
        return Sentence(text, intent, self._sentence(ctx, text, Plain.QUESTION).tagged, confidence)

    def _sentence(
        self,
        ctx: Context,
        text: str,
        intent: str,
        confidence: float = 1.0,
        given: Mapping[str, object] | None = None,
    ) -> Sentence:
        slots = sparing.slots(self._embedder.wording, text[:_LONGEST_READ], ctx.lang, intent)
        sentence = Sentence(text, intent, slots, confidence, given)
        if intent != Intent.CHANGE or given or dates.spans(text[:_LONGEST_READ], ctx.lang):
            return sentence
        return corrections.grounded(ctx, sentence)


def _unwanted_reminder(ctx: Context, ban: str) -> Parse | None:
    """ "Don't remind me of the plumber" may mean one that is already set. BRO asks."""
    if listed("reminding").isdisjoint(words(ban)) or mood.is_question(ban):
        return None
    parse, is_named = bind(ctx, Sentence(ban, Intent.REMOVE)) or (None, False)
    if parse is None or not is_named or len(parse.calls) != 1:
        return None
    is_a_reminder = parse.calls[0].command.acts_on == "reminder"
    return replace(parse, via=Via.CLOSE_CALL) if is_a_reminder else None


def _combined(wording: Scores, meaning: Scores) -> dict[str, float]:
    """Each intent's probability: the weighted geometric mean of the two experts' own."""
    share = _MEANING_WEIGHT if meaning else 0
    weights = {
        intent: math.exp((1 - share) * score + share * meaning.get(intent, score))
        for intent, score in wording.items()
    }
    total = sum(weights.values())
    return {intent: weight / total for intent, weight in weights.items()}


def _likeliest(scores: Mapping[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


def _is_overruled(ctx: Context, parse: Parse, chances: Mapping[str, float]) -> bool:
    """A template with a free text fits more than its author foresaw."""
    assert parse.command is not None
    likeliest = _likeliest(chances)
    if chances[likeliest] < _OVERRULING or likeliest in parse.command.intents:
        return False
    if likeliest in _NO_REQUEST:
        sets_nothing = likeliest in (Plain.QUESTION, Plain.FORBID)
        return sets_nothing and Intent.REMIND in parse.command.intents
    # An erasure asks first, and shows what would go.
    if parse.command.erases and likeliest == Intent.LIST_SHOW:
        return False
    # "Add wax to watch 1" says itself that it is about no list.
    tagged = (ctx.registry.tags.get(word, ()) for word in words(parse.sentence)[1:])
    if any(parse.command in commands for commands in tagged):
        return False
    rivals = ctx.registry.by_intent.get(likeliest, ())
    return likeliest.startswith("list_") and all(each.is_well_known for each in rivals)


def _are_alike(one: Parse, other: Parse) -> bool:
    if one.command is other.command:
        return True
    assert one.command is not None and other.command is not None
    if one.command.effect is Effect.READS and other.command.effect is Effect.READS:
        return True
    kind = one.command.acts_on
    return kind is not None and kind == other.command.acts_on
