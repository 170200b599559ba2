"""`bro plan`. It needs no owner and no daemon."""

import sys
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bro.catalog import LANGUAGES
from bro.errors import InputError, nearest
from bro.files import read_text
from bro.terminal import AsJson, new_app, print_json, print_text, report
from bro.text import decode
from bro_handlers.planner import describe, limits, proofs
from bro_handlers.planner.formats import Result
from bro_handlers.planner.reading import EXAMPLES, example_text, located, read_case, read_json
from bro_handlers.planner.wording import InvalidCase, Rejected, phrase

app = new_app(
    "Plan the cheapest safe way back from a half-failed operation. Nothing is ever performed."
)

_TREE_LINES = 200


if TYPE_CHECKING:

    class Lang(StrEnum):
        EN = "en"

else:  # the languages are data
    Lang = StrEnum("Lang", {each.upper(): each for each in LANGUAGES})


class Aim(StrEnum):
    WORST = "worst"
    EXPECTED = "expected"


InLang = Annotated[Lang, typer.Option("--lang")]
ForObjective = Annotated[Aim, typer.Option("--objective", help="Which cost to minimise.")]
States = Annotated[
    int, typer.Option("--budget", min=1, help="How many states the search may check.")
]


@app.command()
def solve(
    file: Annotated[Path, typer.Argument(help="A case in JSON or YAML; - reads standard input.")],
    objective: ForObjective = Aim.WORST,
    max_depth: Annotated[
        int | None, typer.Option(min=0, help="The most steps in any branch.")
    ] = None,
    budget: States = limits.DEFAULT_BUDGET,
    whole: Annotated[
        bool, typer.Option("--all", help="Print the whole tree, however long.")
    ] = False,
    lang: InLang = Lang.EN,
    as_json: AsJson = False,
) -> None:
    """Print the plan, or its proof with --json. Exits 0 with a plan, 1 with none, 2 if invalid."""
    text = _read(file, limits.MAX_CASE_BYTES)
    try:
        with located(text):
            case = read_case(text)
            result = proofs.solve(
                case, max_depth=max_depth, budget=budget, objective=objective.value
            )
    except InvalidCase as error:
        if as_json:
            fault = {"place": error.place, "error": error.explain(lang)}
            position = error.position._asdict() if error.position else {}
            print_json({"status": "invalid", "plan": None, **fault, **position})
        raise InputError(error.explain(lang)) from None
    _show(result, lang, as_json, whole)


@app.command()
def verify(
    proof: Annotated[
        Path, typer.Argument(help="What `solve --json` wrote; - reads standard input.")
    ],
    budget: States = limits.DEFAULT_BUDGET,
    lang: InLang = Lang.EN,
    as_json: AsJson = False,
) -> None:
    """Replay a proof in every world. Exits 0 if it holds, 1 if it does not."""
    text = _read(proof, limits.MAX_PROOF_BYTES)
    try:
        verdict = proofs.audit(read_json(text, limits.MAX_PROOF_NESTING), budget=budget)
    except InvalidCase as error:
        raise InputError(phrase(lang, "audit", "unreadable", problem=error.explain(lang))) from None
    except proofs.NotAProof:
        raise InputError(phrase(lang, "audit", "not_a_proof")) from None
    except Rejected as error:
        sentence = phrase(lang, "audit", "rejected", problem=error.explain(lang))
        report({"valid": False, "error": error.explain(lang)}, as_json, lambda _: sentence)
        raise typer.Exit(1) from None
    report(verdict, as_json, lambda _: " ".join(describe.audit_lines(verdict, lang)))


@app.command()
def demo(
    example: Annotated[str, typer.Argument(help=", ".join(EXAMPLES))] = EXAMPLES[0],
    case: Annotated[
        bool, typer.Option("--case", help="Print the case itself, to start your own from.")
    ] = False,
    objective: ForObjective = Aim.WORST,
    lang: InLang = Lang.EN,
    as_json: AsJson = False,
) -> None:
    """Solve one of the examples."""
    if example not in EXAMPLES:
        guess = nearest(example, EXAMPLES)
        hint = f"did you mean {guess}?" if guess else f"there are {', '.join(EXAMPLES)}"
        raise InputError(f"no example is named {example!r}; {hint}")
    text = example_text(example, lang)
    if case:
        print_text(text.rstrip())
    else:
        _show(proofs.solve(read_json(text), objective=objective.value), lang, as_json, whole=True)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a case, for an editor to check and complete it."""
    print_text(read_text(Path(__file__).with_name("case.schema.json")).rstrip())


@app.command()
def serve(
    file: Annotated[
        Path | None, typer.Argument(help="A case or a proof to open, beside the examples.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8769,
    budget: States = limits.DEFAULT_BUDGET,
    lang: Annotated[Lang | None, typer.Option(help="By default, the browser's.")] = None,
) -> None:
    """Draw, replay and edit plans in a browser on this machine."""
    from bro_handlers.planner.server import Offer, PageServer
    from bro_handlers.planner.view import open_file

    cases = [
        Offer(name, name, {each: example_text(name, each) for each in Lang}) for name in EXAMPLES
    ]
    if file:
        text = open_file(_read(file, limits.MAX_PROOF_BYTES).encode()).text
        cases.insert(0, Offer(str(file.resolve()), file.name, dict.fromkeys(Lang, text)))
    with PageServer(port, lang, cases, budget) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        print_text(phrase(lang or Lang.EN, "report", "serving", url=url))
        server.serve_forever()


def _read(file: Path, limit: int) -> str:
    if str(file) != "-":
        return read_text(file, limit)
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"the input is larger than {limit:,} bytes")
    return decode(data)


def _show(result: Result, lang: str, as_json: bool, whole: bool) -> None:
    report(result, as_json, lambda result: _describe_result(result, lang, whole))
    raise typer.Exit(0 if result["plan"] else 1)


def _describe_result(result: Result, lang: str, whole: bool) -> str:
    case = result["source_case"]
    lines = [describe.name(case["title"])] if case.get("title") else []
    lines += describe.worlds_lines(result, lang) + describe.verdict_lines(result, lang)
    if result["status"] != "plan_for_review" or not result["worst_case_cost"]:
        return "\n".join(lines)
    if result["alternative"]:
        lines.append(phrase(lang, "report", "alternative_flag"))
    tree = describe.tree_lines(case, result["plan"], lang)
    lines += ["", *islice(tree, None if whole else _TREE_LINES)]
    if hidden := sum(1 for _ in tree):
        lines.append(phrase(lang, "report", "cut", count=hidden))
    return "\n".join([*lines, "", phrase(lang, "report", "replayed")])
