"""Making two people change places in a story, by the words that its options use for them."""

import calendar
import re
from difflib import SequenceMatcher

from decap.people import grammar, groups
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


def exchanging(text: str, terms: dict[str, str], phrases: list[str], people: set[str]) -> list[Edit]:
    lowered, edits, whole = {old.lower(): (old, new) for old, new in terms.items()}, [], list(terms)[:2]
    for match in term_pattern(*terms).finditer(text):
        (old, new), [previous] = lowered[match[0].lower()], grammar.before(text, match.start())
        if old.istitle() and (match[0].islower() or re.match(r"(?:Will|May) (?:[A-Z]|the )", text[match.start() :])):
            continue  # "will" is not Will.
        _check_namesake(text, match, old)
        is_head = any(phrase.lower().endswith(old.lower()) for phrase in phrases)
        stands_alone = previous in grammar.DETERMINERS and grammar.ends_phrase(grammar.after(text, match.end())[0])
        is_name = old.istitle() and (_is_name(whole[0], text) or stands_alone)
        if not (is_name or is_head or groups.describes_person(text, *match.span(), people)):
            raise Unsound(f"\u201c{match[0]}\u201d is not used of a person everywhere")
        described = old not in whole and is_head and not old.istitle() and previous not in grammar.DETERMINERS
        if described or groups.kinds_in(previous) & groups.kinds_in(" ".join(phrases)):
            raise Unsound(f"\u201c{previous} {match[0]}\u201d may not suit the other person")
        edits.append(Edit(*match.span(), new))
    _check_alike(text, whole, edits)
    for kind in sorted(groups.kinds_in(" ".join(phrases))):
        groups.check_ties(text, kind, edits)
    for mention in groups.mentions(text, people):
        outside = not any(start <= mention.start < end for start, end, _ in edits)
        if outside and mention.group.kind in groups.kinds_in(" ".join(phrases)):
            raise Unsound(f"\u201c{text[mention.start : mention.end]}\u201d may stand for either person")
    return edits + _gender_edits(text, whole, edits)


def _check_namesake(text: str, match: re.Match[str], term: str) -> None:
    """A person's word may also stand for a place, a month, a verb or part of a compound."""
    (previous, earlier), [following] = grammar.before(text, match.start(), 2), grammar.after(text, match.end())
    if term.istitle():
        goes = re.fullmatch(r"(?:fl[eiy]|mov|travel|dr[io]v|sail|emigrat|return|went|go|c[ao]m|trip)\w*", earlier)
        if (
            previous == "in"
            or (previous in ("to", "from") and goes)
            or (term in calendar.month_name and following.isdigit())
        ):
            raise Unsound(f"\u201c{previous} {match[0]}\u201d may be a place or a date")
        return
    if (
        " " not in term
        and previous in ("to", "will", "would", "must", "can", "could", "should")
        and following in grammar.DETERMINERS
    ):
        raise Unsound(f"\u201c{previous} {match[0]}\u201d is not used of a person")
    if " " not in term and re.fullmatch(r"[a-z]+", following) and not grammar.ends_phrase(following):
        indefinite = previous in ("a", "an") and len(re.findall(rf"(?i)\ban? {re.escape(term)}\b", text)) > 1
        if (
            indefinite
            and not following.endswith(("ed", "s", "ing", "ly"))
            and match.start() != text.lower().find(term.lower())
        ):
            raise Unsound(f"\u201c{match[0]} {following}\u201d may not be the person")


def reversed_pair(text: str, options: list[str]) -> str:
    """The text with "a baker and a pilot" as "a pilot and a baker"."""
    person = rf"(?:(?:an?|the) )?(?:{'|'.join(re.escape(phrase_of(option)) for option in options)})"
    if pair := re.search(rf"(?i)(?<![\w-])({person}) (?:and|or) ({person})(?![\w'\u2019-])", text):
        [previous], [following] = grammar.before(text, pair.start()), grammar.after(text, pair.end())
        articles = {bool(re.match(r"(?i)(?:an?|the) ", half)) for half in pair.groups()}
        # Anything that hangs on one half alone, such as "tall" or "in a suit", would stay behind.
        leads = articles == {False} and (previous in grammar.DETERMINERS or groups.is_person(previous))
        trails = following in ("who", "with", "in", "from", "of") or groups.is_person(following)
        if len(articles) == 1 and not (leads or trails or re.match(r", (?:who|an?) ", text[pair.end() :])):
            first = re.sub(r"^(?:An?|The) ", lambda article: article[0].lower(), pair[1])
            return grammar.edited(text, [Edit(*pair.span(1), pair[2]), Edit(*pair.span(2), first)])
    raise Unsound("the story does not list its people side by side")


def _check_alike(text: str, phrases: list[str], edits: list[Edit]) -> None:
    """One phrase must fit wherever the other stands, and no part of either may be left behind."""
    named = [_is_name(phrase, text) for phrase in phrases]
    if named[0] != named[1] or (not named[0] and grammar.is_plural(phrases[0]) != grammar.is_plural(phrases[1])):
        raise Unsound("the two people are not named in the same way")
    one, two = (set(phrase.split()) for phrase in phrases)
    if own := [word for word in one ^ two if not grammar.ends_phrase(word.lower())]:
        pattern = term_pattern(*own, ignore_case=not named[0])
        if left := [m[0] for m in grammar.untouched(pattern.finditer(text), edits) if m[0] not in ("Will", "May")]:
            raise Unsound(f"\u201c{left[0]}\u201d belongs to one of the two people, and has no counterpart")


def _gender_edits(text: str, phrases: list[str], edits: list[Edit]) -> list[Edit]:
    genders, others = {groups.gender_of(phrase) for phrase in phrases}, groups.gendered_words(text, edits)
    if genders == {"female", "male"}:
        return groups.other_gender(text, edits)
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
