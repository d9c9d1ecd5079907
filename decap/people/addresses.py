"""Names inside e-mail addresses, links, file names and handles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from decap.core.steps import Span
from decap.models.protocols import Entity, Tagger
from decap.people import grammar, lexicon
from decap.people.mention import Mention

_TOKEN = re.compile(r"(?<![\w%+~.@/\\-])[_.-]*+([\w%+~.@/\\-]++(?:(?<=[./\w])[?#][\w%+~.@/?#&=-]++)?)")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_LINK = re.compile(r"@\w|\w\.[a-z]{2}|^~?[/\\]+\w")
# As in torch.optim.Adam, or table.mark(3).
_CODE = re.compile(r"[a-z_]\w*(?:\.\w+)*\.(?:\w+\(|[A-Z][a-z]\w*+(?![./@]\w))")
_IDENTIFIER = re.compile(r"[^\W_]_[^\W_]|[^\W\d_]\d")
_SEGMENT = re.compile(r"[\w%+.-]+")
_WORD = re.compile(r"[^\W_]+")
# Words joined by marks, where a person's name often stands: before an @, after a slash or before a file's extension.
_JOINED = re.compile(
    r"(?<![\w.+-])(?:[a-z]+(?:[._-][a-z]+)+(?=\d*@)|(?<=[^/][/])[a-z]+(?:[_-][a-z]+)+|[a-z]+(?:[_-][a-z]+)+(?=\.[a-z]))",
    re.IGNORECASE | re.ASCII,
)
# Mailboxes that are a role's and no person's, much as in RFC 2142. A model may have to choose among them.
_ROLES = grammar.words(
    "abuse accounts admin admissions billing careers contact enquiries help helpdesk hello hr info jobs legal "
    "marketing no-reply noreply office orders payroll postmaster press privacy sales security service support webmaster"
)


class Address(NamedTuple):
    """`kind` is email, link (which includes a file's name and a handle) or identifier."""

    start: int
    end: int
    kind: str


def find(text: str) -> list[Address]:
    found = []
    for token in _TOKEN.finditer(text):
        start, said = token.start(1), token[1].rstrip("_.-")
        if "@" in said and (emails := list(_EMAIL.finditer(text, start, start + len(said)))):
            found += [Address(*email.span(), "email") for email in emails]
        elif _LINK.search(said) or _IDENTIFIER.search(said):
            is_a_link = _LINK.search(said) and not _CODE.match(text, start)
            found.append(Address(start, start + len(said), "link" if is_a_link else "identifier"))
    return found


def tagged_names(text: str, tagger: Tagger) -> list[Entity]:
    """The names that a tagger finds when "ann.lee@" is shown to it as "Ann Lee"."""
    joined = list(_JOINED.finditer(text))
    words = [re.sub("[._-]", " ", each[0]).title() for each in joined]
    return [
        name._replace(start=each.start() + name.start, end=each.start() + name.end)
        for each, entities in zip(joined, tagger.tag(words), strict=True)
        for name in entities
        if name.kind == "name"
    ]


def mentions(text: str, addresses: Sequence[Address], names: Sequence[str], tagged: Sequence[Span]) -> list[Mention]:
    """Each e-mail address or handle that holds a name, and the stretches of other addresses that do.

    `names` are the text's people. A name in an address that is not plainly one of theirs has no `person`.
    """
    parts, found = _parts(names), []
    in_a_name = {at for start, end in tagged for at in range(start, end)}
    for start, end, kind in addresses:
        whole = kind == "email" or text[start] == "@"
        for segment in [(start, end)] if kind == "email" else [m.span() for m in _SEGMENT.finditer(text, start, end)]:
            held: Counter[int | None] = Counter()
            named: list[re.Match[str]] = []
            words = list(_WORD.finditer(text, *segment))
            # One word of a link is often tagged by mistake.
            is_tagged = sum(word.start() in in_a_name for word in words) > (0 if whole else 1)
            for word in words:
                owners = _owners(word[0], parts, anywhere=kind != "identifier")
                is_a_name = is_tagged and word.start() in in_a_name and len(word[0]) > 2
                if not owners and kind != "identifier" and (is_a_name or _is_a_first_name(word[0])):
                    owners = Counter({None: len(word[0])})
                held += owners
                named += [word] if owners else []
            if named:
                span = segment if whole else (named[0].start(), named[-1].end())
                found.append(Mention(*span, "name", "email" if kind == "email" else "link", _only(held)))
    return found


def personal(text: str, addresses: Sequence[Address]) -> Iterator[Mention]:
    """Each e-mail address but a role's, whether or not a name can be read in it."""
    for start, end, kind in addresses:
        if kind == "email" and text[start:end].partition("@")[0].lower() not in _ROLES:
            yield Mention(start, end, "name", "email")


def usernames(text: str, names: Sequence[str]) -> Iterator[Mention]:
    """A person's whole name run together, which has no mark of an address."""
    joined = [("".join(_WORD.findall(_folded(name))), i) for i, name in enumerate(names) if " " in name]
    owners = {name: _only(Counter(i for _, i in same)) for name, same in groupby(sorted(joined), lambda pair: pair[0])}
    for word in re.finditer(r"\w+(?:-\w+)*", text):
        if (plain := _folded(word[0]).replace("-", "")) in owners:
            yield Mention(*word.span(), "name", "link", owners[plain])


def _parts(names: Sequence[str]) -> dict[str, list[int]]:
    """Whose each word of a name is. A particle, such as "de", is left out."""
    parts = defaultdict(list)
    for person, name in enumerate(names):
        words = " ".join(word for word in name.split() if name.islower() or not word.islower())
        for word in set(map(_folded, _WORD.findall(words))):
            if len(word) > 1:
                parts[word].append(person)
    return parts


def _owners(word: str, parts: dict[str, list[int]], anywhere: bool) -> Counter[int | None]:
    """The people whose name is in a word, with how many of its letters are theirs.

    A short name counts only if it is the word, but for an initial. A longer one counts `anywhere` in it.
    """
    letters = re.sub(r"\d", "", _folded(word))
    covered: Counter[int | None] = Counter()
    for part in filter(letters.__contains__, parts):
        covered.update(dict.fromkeys(parts[part], len(part)))
    enough = min(4 if anywhere else 7, len(letters) - 1 if len(letters) > 3 else len(letters))
    return Counter({person: count for person, count in covered.items() if count >= enough})


def _only(held: Counter[int | None]) -> int | None:
    """The person who holds most of an address, unless another holds as much, or it names a stranger too."""
    (best, most), *others = held.most_common(2)
    return None if None in held or (others and others[0][1] == most) else best


def _is_a_first_name(word: str) -> bool:
    return len(word) > 3 and word.lower() in lexicon.first_names()


def _folded(word: str) -> str:
    return grammar.plain(word) or word.lower()
