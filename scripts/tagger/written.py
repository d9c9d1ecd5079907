"""The model-written texts, each multiplied: its slots filled, its sex drawn, and its typing made careless or not."""

import re
from collections.abc import Iterator
from functools import cache
from random import Random

import yaml
from babel import Locale
from faker import Faker

from decap.core.paths import ASSETS
from decap.people.grammar import plain
from scripts.tagger.examples import Example, labelled
from scripts.tagger.markup import parse

FOLDER = ASSETS / "data" / "tagger"
# Each file's share of careless typing, and how often its lines are drawn.
FILES = {
    "prose": (0.2, 1.0),
    "typed": (0.9, 1.25),
    "forms": (0.15, 1.0),
    "nobody": (0.3, 0.8),
    "disclosures": (0.3, 0.7),
    "everyday": (0.3, 0.7),
}
_LATIN = (
    "en_US en_US en_US en_GB en_GB en_IE en_IN en_IN en_PK en_NG en_KE en_TH yo_NG ig_NG ha_NG zu_ZA sw tw_GH "
    "es_MX es_ES pt_BR fr_FR de_DE it_IT nl_NL pl_PL cs_CZ ro_RO sv_SE fi_FI tr_TR id_ID vi_VN fr_DZ"
)
_ROMANISED, _OTHER_SCRIPTS = "ja_JP zh_CN", "ru_RU uk_UA ar_AA zh_CN ja_JP ko_KR hi_IN el_GR he_IL"
_PERSON = ("name", "full", "first", "last", "mr", "upper", "email", "handle")
_SLOT = re.compile(rf"\$(?:({'|'.join(_PERSON)})([23]?)(?![a-z_])|([a-z_]+))")
_FEMININE = {"he": "she", "him": "[her|object]", "his": "her", "himself": "herself"}
_SHORT = {
    **{"should": "shld shd shud", "would": "wud wld", "years": "yrs yr", "with": "w w/", "and": "n & +", "you": "u"},
    **{"experience": "exp xp", "because": "bc cos", "please": "pls plz", "about": "abt", "months": "mths mo"},
    **{"people": "ppl", "good": "gd", "manager": "mgr", "references": "refs", "what": "wat wot", "really": "rly"},
}


@cache
def slots() -> dict[str, list[str]]:
    written = yaml.safe_load((FOLDER / "slots.yaml").read_text(encoding="utf-8"))
    numbers = {"digit": range(2, 10), "years": range(16, 86), "year": range(2001, 2026), "birth": range(1945, 2006)}
    countries = [name for code, name in Locale("en").territories.items() if code.isalpha() and name.isalpha()]
    return {
        **{slot: values.split(" / ") for slot, values in written.items()},
        **{slot: list(map(str, values)) for slot, values in numbers.items()},
        "country": countries,
    }


def examples(draws: float, fillers: dict[str, list[str]], seed: int) -> Iterator[Example]:
    """A line is drawn about `draws` times, and less often if it has few slots."""
    writer = Writer(slots() | fillers, seed)
    for file, (careless, weight) in FILES.items():
        for line in (FOLDER / f"{file}.txt").read_text(encoding="utf-8").splitlines():
            for _ in range(max(1, round(draws * weight * min(1, 0.4 + 0.2 * line.count("$"))))):
                yield writer.example(line, careless)


class Writer:
    def __init__(self, values: dict[str, list[str]], seed: int) -> None:
        self._values, self._random = values, Random(seed)
        locales = f"{_LATIN} {_ROMANISED} {_OTHER_SCRIPTS}".split()
        self._fakers = {locale: Faker(locale, use_weighting=False) for locale in locales}
        Faker.seed(seed)
        self._people: dict[str, tuple[str, str, str]] = {}
        self._named: set[str] = set()

    def example(self, line: str, careless: float) -> Example:
        chance, self._people, self._named = self._random.random, {}, set()
        sloppy = chance() < careless
        marked = self._filled(line)
        marked = re.sub(r"\b([Aa]) (?=[\[{<]*[aeiouAEIOU8])", r"\1n ", marked)
        marked = self._feminine(marked) if chance() < 0.6 else marked
        text, spans = parse(self._careless(marked) if sloppy else marked)
        if (style := chance()) < 0.03:
            cased = text.upper()
        elif sloppy and style < 0.85:
            cased = text.lower()
        else:
            cased = re.sub(r"(?:^|(?<=[.?!] ))[a-z](?![\w.]*[@=])|\bi\b", lambda first: first[0].upper(), text)
        text = cased if len(cased) == len(text) else text
        return labelled(text.replace("'", "\u2019") if chance() < 0.1 else text, spans)

    def _filled(self, marked: str) -> str:
        return _SLOT.sub(lambda slot: self._person(slot[1], slot[2]) if slot[1] else self._value(slot[3]), marked)

    def _value(self, slot: str) -> str:
        choice = self._random.choice
        match slot:
            case "given" | "surname":
                return getattr(self._fakers["en_US"], "first_name" if slot == "given" else "last_name")()
            case "occupation":
                return re.split(r"[,/(]", self._fakers["en_US"].job())[0].strip().lower()
            case "acronym":
                return "".join(self._random.choices("ABCEGILMNPRST", k=choice([3, 3, 4])))
            case "foreign":
                faker = self._fakers[choice(_OTHER_SCRIPTS.split())]
                return f"{faker.first_name()} {faker.last_name()}"
        return self._filled(choice(self._values[slot]))

    def _person(self, form: str, number: str) -> str:
        choice = self._random.choice
        if number not in self._people:
            self._people[number] = (self._name("first"), self._name("last"), self._value("title"))
        first, last, title = self._people[number]
        if form == "name":
            form = choice(
                ["first", "first", "mr", "last"] if number in self._named else ["full", "full", "first", "first", "mr"]
            )
        self._named.add(number)
        handle = plain(choice([f"{first}.{last}", f"{first[0]}{last}", f"{first}-{last}", f"{first}{last}7"]))
        middle, initial = self._name("last"), choice("ABCDEJKLMRST")
        unusual = [
            f"{first} {initial}. {last}",
            f"{initial}. {last}",
            f"{first} {last[0]}.",
            f"{first} {last}-{middle}",
            f"{first} {middle} {last}",
            f"{first} {last} {choice(['Jr.', 'Sr.', 'Jr', 'III'])}",
            f'{first} "{self._name("first")}" {last}',
            f"{initial}. {choice('ABJR')}. {last}",
        ]
        return {
            "full": choice([*[f"[{first} {last}]"] * 7, f"[{title}|title] [{first} {last}]", f"[{choice(unusual)}]"]),
            "first": f"[{first}]",
            "last": f"[{last}]",
            "mr": f"[{title}|title] [{last}]",
            "upper": f"[{first} {last}]".upper(),
            "email": f"{handle.replace(' ', '')}@example.com",
            "handle": handle.replace(" ", ""),
        }[form]

    def _name(self, part: str) -> str:
        if self._random.random() < (0.4 if part == "first" else 0.25):
            return self._random.choice(self._values[f"{part}_names"])
        locale = self._random.choice(f"{_LATIN} {_ROMANISED}".split())
        return getattr(self._fakers[locale], f"{part}_{'romanized_' if locale in _ROMANISED else ''}name")()

    def _feminine(self, marked: str) -> str:
        def other(word: re.Match[str]) -> str:
            new = "[hers|owned]" if word[1] else _FEMININE[word[0].lower()]
            return new.capitalize() if word[0].istitle() else new

        return re.sub(r"(\[his\|owned\])|(?<![\[/])(?:\b|(?<=\\n))(?:[Hh]e|him|[Hh]is|himself)\b(?!/)", other, marked)

    def _careless(self, marked: str) -> str:
        chance, choice = self._random.random, self._random.choice

        def mistyped(word: re.Match[str]) -> str:
            said = word[0]
            if said in _SHORT and chance() < 0.3:
                return choice(_SHORT[said].split())
            if len(said) > 5 and chance() < 0.04:
                at = self._random.randrange(1, len(said) - 2)
                return choice([said[:at] + said[at + 1 :], said[:at] + said[at + 1] + said[at] + said[at + 2 :]])
            return said

        marked = re.sub(r"(?<![|\w\\~'])(?<!\|mental )[a-z]+\b", mistyped, marked)
        marked = marked.replace("'", "") if chance() < 0.75 else marked
        return marked.rstrip(".?") if chance() < 0.5 else marked
