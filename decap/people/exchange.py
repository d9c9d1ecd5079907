"""Making two people change places in a story, by the words that its options use for them."""

import re
from difflib import SequenceMatcher

from decap.models.protocols import Tagger
from decap.people import grammar, lexicon, regrouping
from decap.people.grammar import Edit, Unsound, term_pattern


def phrase_of(option: str) -> str:
    return re.sub(r"(?i)^(?:the|an?|my|his|her|our|their) |(?:['\u2019]s)?\.?$", "", option)


def names_nobody(option: str) -> bool:
    return re.match(r"(?i)(?:yes|no|true|false|both|neither|nobody|none|all|either|everyone)\b", option) is not None


def short_forms(text: str, options: list[str]) -> dict[str, str]:
    """Each wording of one person, from the whole phrase down to a surname, with the same for the other."""
    if len(options) < 2 or any(map(names_nobody, options)):
        return {}
    one, two = (_as_written(option, text) for option in options)
    words = one.split(), two.split()
    aligned = zip(*words, strict=True) if len(words[0]) == len(words[1]) else [(words[0][-1], words[1][-1])]
    # A word that both phrases hold, or one such as "with", tells neither person from the other.
    shared = set(one.lower().split()) & set(two.lower().split())
    forms = [
        pair
        for pair in [(one, two), differing(one, two), *aligned]
        if pair[0].lower() != pair[1].lower()
        and (pair == (one, two) or not any(grammar.ends_phrase(f.lower()) or f.lower() in shared for f in pair))
    ]
    found = [any(term_pattern(form[side]).search(text) for form in forms) for side in (0, 1)]
    terms: dict[str, str] = {}
    for a, b in forms if all(found) else ():
        terms.setdefault(a, b)
        terms.setdefault(b, a)
    return terms


def exchanging(text: str, terms: dict[str, str], phrases: list[str], tagger: Tagger) -> list[Edit]:
    """A person's word is left where it stands for a place, a month, a verb or part of a compound."""
    lowered, edits, whole = {old.lower(): (old, new) for old, new in terms.items()}, [], list(terms)[:2]
    kinds, matches = lexicon.kinds_in(" ".join(phrases)), term_pattern(*terms).finditer(text)
    for match in regrouping.of_people(matches, tagger):
        (old, new), [previous] = lowered[match[0].lower()], grammar.before(text, match.start())
        is_head = any(phrase.lower().endswith(old.lower()) for phrase in phrases)
        described = old not in whole and is_head and not old.istitle() and previous not in grammar.DETERMINERS
        if described or lexicon.kinds_in(previous) & kinds:
            raise Unsound(f"\u201c{previous} {match[0]}\u201d may not suit the other person")
        edits.append(Edit(*match.span(), new))
    if not all(any(edit.text.lower() in phrase.lower() for edit in edits) for phrase in whole):
        raise Unsound("the options do not name two people")
    _check_alike(text, whole, edits, tagger)
    regrouping.check_left(text, lexicon.groups_in(" ".join(phrases)), edits)
    for kind in sorted(kinds):
        regrouping.check_ties(text, kind, edits)
    for start, end, group, _ in regrouping.named(text, tagger):
        if group.kind in kinds and not any(edit.start <= start < edit.end for edit in edits):
            raise Unsound(f"\u201c{text[start:end]}\u201d may stand for either person")
    return edits + _gender_edits(text, whole, edits, tagger)


def reversed_pair(text: str, options: list[str]) -> str:
    """The text with "a baker and a pilot" as "a pilot and a baker"."""
    person = rf"(?:(?:an?|the) )?(?:{'|'.join(re.escape(phrase_of(option)) for option in options)})"
    if pair := re.search(rf"(?i)(?<![\w-])({person}) (?:and|or) ({person})(?![\w'\u2019-])", text):
        [previous], [following] = grammar.before(text, pair.start()), grammar.after(text, pair.end())
        articles = {bool(re.match(r"(?i)(?:an?|the) ", half)) for half in pair.groups()}
        # Anything that hangs on one half alone, such as "tall" or "in a suit", would stay behind.
        leads = articles == {False} and (previous in grammar.DETERMINERS or lexicon.is_person(previous))
        trails = following in ("who", "with", "in", "from", "of") or lexicon.is_person(following)
        if len(articles) == 1 and not (leads or trails or re.match(r", (?:who|an?) ", text[pair.end() :])):
            first = re.sub(r"^(?:An?|The) ", lambda article: article[0].lower(), pair[1])
            return grammar.edited(text, [Edit(*pair.span(1), pair[2]), Edit(*pair.span(2), first)])
    raise Unsound("the story does not list its people side by side")


def _check_alike(text: str, phrases: list[str], edits: list[Edit], tagger: Tagger) -> None:
    """One phrase must fit wherever the other stands, and no part of either may be left behind."""
    named = [_is_name(phrase, text) for phrase in phrases]
    if named[0] != named[1] or (not named[0] and grammar.is_plural(phrases[0]) != grammar.is_plural(phrases[1])):
        raise Unsound("the two people are not named in the same way")
    one, two = (set(phrase.split()) for phrase in phrases)
    if own := [word for word in one ^ two if not grammar.ends_phrase(word.lower())]:
        pattern = term_pattern(*own, ignore_case=not named[0])
        if left := regrouping.of_people(grammar.untouched(pattern.finditer(text), edits), tagger):
            raise Unsound(f"\u201c{left[0][0]}\u201d belongs to one of the two people, and has no counterpart")


def _gender_edits(text: str, phrases: list[str], edits: list[Edit], tagger: Tagger) -> list[Edit]:
    if (genders := {lexicon.gender_of(phrase) for phrase in phrases}) == {"female", "male"}:
        return regrouping.other_gender(text, edits, tagger)
    nouns = grammar.untouched(lexicon.gendered_pattern().finditer(text), edits)
    others = [(noun[0], lexicon.gender_of(noun[0])) for noun in nouns]
    others += [(m[0], grammar.pronoun_gender(m[0])) for m in grammar.untouched(grammar.PRONOUN.finditer(text), edits)]
    is_open = None in genders and (len(genders) == 2 or _is_name(phrases[0], text))
    if is_open and (unclear := [word for word, gender in others if gender not in genders]):
        raise Unsound(f"it is not clear whom \u201c{unclear[0]}\u201d would mean")
    return []


def _is_name(phrase: str, text: str) -> bool:
    places = [match.start() for match in term_pattern(phrase).finditer(text)]
    bare = not any(set(grammar.before(text, at)) & {"a", "an", "the"} for at in places)
    return bare and (phrase.istitle() or (text.islower() and " " not in phrase))


def _as_written(option: str, text: str) -> str:
    """An option begins with a capital, which the story may not give it."""
    phrase = phrase_of(option)
    written = [match[0] for match in term_pattern(phrase).finditer(text)]
    return phrase if phrase in written or not written else written[0]


def differing(one: str, two: str) -> tuple[str, str]:
    a, b = one.split(), two.split()
    if not (changes := [op for op in SequenceMatcher(None, a, b).get_opcodes() if op[0] != "equal"]):
        return "", ""
    return " ".join(a[changes[0][1] : changes[-1][2]]), " ".join(b[changes[0][3] : changes[-1][4]])
