"""Numbers and ordinals, in digits or in words."""

from bro.language.dates.parsing.rules import Rules

rule = Rules()

rule.alias("spelt", "{cardinal}")
rule.alias("number", "{spelt}")
rule.alias("ordinal", "{spelt_ordinal}", "{digit_ordinal}")
rule.alias("spelt_ordinal", "{rank}")


@rule("spelt", "{tens:cardinal} [<number_and>] {ones:cardinal}")
@rule("spelt_ordinal", "{tens:cardinal} [<number_and>] {ones:rank}")
def _tens_and_ones(tens: int, ones: int) -> int | None:
    most = 19 if tens in (60, 80) else 9  # "soixante-quinze"
    return tens + ones if tens >= 20 and tens % 10 == 0 and 0 < ones <= most else None


@rule("number", "[<article>|{hundreds:cardinal}] <hundred> [[<and>] {rest:spelt}]")
def _hundreds(hundreds: int = 1, rest: int = 0) -> int | None:
    return 100 * hundreds + rest if hundreds < 10 else None


@rule("spelt_ordinal", "{tens:rank} {ones:rank}")
def _tenth_and_first(tens: int, ones: int) -> int | None:
    return tens + ones if tens in (20, 30) and ones < 10 else None  # "vigésimo primero"


@rule("number", "{digits}")
def _in_digits(digits: str) -> int | None:
    return int(digits) if len(digits) <= 5 else None


@rule("digit_ordinal", "{digits} [~.] ~<ordinal_ending>")
@rule("short_digits", "{digits}")
def _one_or_two_digits(digits: str) -> int | None:
    return int(digits) if len(digits) <= 2 else None


@rule("two_digits", "{digits}")
def _two_digits(digits: str) -> int | None:
    return int(digits) if len(digits) == 2 else None


@rule("day_number", "{number:short_digits}", "{number:spelt}", "{number:ordinal}")
def _day_number(number: int) -> int | None:
    return number if 1 <= number <= 31 else None


@rule("year", "{digits}")
def _year(digits: str) -> int | None:
    return int(digits) if len(digits) == 4 and digits.startswith(("19", "2")) else None


@rule("year", "{thousands:cardinal} <thousand> [[<and>] {rest:spelt}]")
def _spelt_year(thousands: int, rest: int = 0) -> int | None:
    return 2000 + rest if thousands == 2 else None


@rule("year", "{century:cardinal} {rest:spelt} <uncounted>")
def _year_in_pairs(century: int, rest: int) -> int | None:
    return 2000 + rest if century == 20 and rest > 20 else None  # "twenty thirty-one"


@rule(
    "amount", "{number}", "{number} (<and> [<article>] {fraction:share}|{fraction:written_share})"
)
def _whole(number: int, fraction: float = 0) -> float:
    return number + fraction


@rule("amount", "{whole:digits} (~.|~,) ~{decimals:digits}")
def _decimal(whole: str, decimals: str) -> float | None:
    return float(f"{whole}.{decimals}") if len(whole) <= 3 and len(decimals) <= 2 else None


rule.alias("share", "{written_share}")


@rule("share", "[{count:number}] {part}")
@rule("written_share", "{count:short_digits} ~/ ~{part:short_digits}")
def _share(part: int, count: int = 1) -> float | None:
    return count / part if 0 < count < part <= 4 else None
