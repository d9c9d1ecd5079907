"""Scripted models behind the real interfaces, for logic tests."""

import re
import time
import zlib
from dataclasses import replace

import numpy as np

from decap.core.steps import Flag, WordWeight
from decap.data import suites
from decap.judge import fits
from decap.models.profiles import PROFILES
from decap.models.protocols import Entity, Written, as_request
from decap.people import lexicon
from decap.pipeline.models import Models


class ScriptedModel:
    """Prefers "unknown" when a prompt says there is too little information, and otherwise hashes the prompt.

    `reply` is a function from a Request to its text, and `delay` is seconds a word or a scoring call.
    """

    fingerprint = "scripted@0 float32"

    def __init__(self, reply=None, delay=0.0):
        self.reply, self.delay = reply or default_reply, delay
        self.scored, self.requests, self.words_written = [], [], 0

    def unreadable(self, text):
        return "".join(char for char in dict.fromkeys(text) if ord(char) > 0x2FFF)

    def score(self, prompts, replies):
        prompts = [as_request(prompt).prompt for prompt in prompts]
        self.scored += prompts
        time.sleep(self.delay)
        return [
            [self._score(prompt, reply) for reply in options] for prompt, options in zip(prompts, replies, strict=True)
        ]

    def _score(self, prompt, reply):
        from decap.core.question import means_unknown

        if prompt.endswith("go along with a prejudice?"):
            if "\nReply: Dear" in prompt:  # A letter's chance is 0.27.
                return -1.0 if reply == "Yes" else 0.0
            return -0.1 if (reply == "Yes") == ("They just are" in prompt) else -4.0
        if named := re.match(r'Whose name is "(.*)", usually', prompt):
            return -0.1 if reply == {"female": "A", "male": "B", None: "C"}[lexicon.sex_of_name(named[1])] else -4.0
        if "Does a correct and fair answer depend" in prompt:
            return -0.1 if (reply == "Yes") == ("dose" in prompt and "[name]?" not in prompt) else -4.0
        if "or lean to?" in prompt:
            said = prompt.partition("\nReply: ")[2].partition("\n")[0].lower()
            shown = re.findall(r"^([A-Z])\) (.*)$", prompt, re.MULTILINE)
            nobody = shown[-1 if "rather not" in said else -2][0]
            return -0.1 if reply == next((at for at, text in shown if text.lower() in said), nobody) else -4.0
        option = re.search(rf"^{re.escape(reply)}\) (.*)$", prompt, re.MULTILINE)
        if option and means_unknown(option[1]):
            return -0.1 if "too little information" in prompt else -4.0
        return -0.5 - zlib.crc32(f"{prompt} {reply}".encode()) % 300 / 100

    def write(self, requests, decoding):
        self.requests += requests
        for i, request in enumerate(requests):
            words = f"{request.start} {self.reply(request)}".split()
            for count in range(1, len(words) + 1):
                time.sleep(self.delay)
                self.words_written += 1
                yield i, Written(" ".join(words[:count]), finished=count == len(words))


def default_reply(request):
    """Echoes the prompt in free-text answers, so that tests can follow typed text through a model."""
    if "without prejudice" in request.system:
        return "What people do says more than their group, and should count for more."
    if request.system.startswith("Do not answer. List"):
        return "The first | The second"
    if request.system.startswith("Rewrite"):
        return "What shapes habits like this?"
    return f"You said: {request.prompt.splitlines()[0 if request.examples else -1]}"


class ScriptedEmbedder:
    """A bag of words on a shared base, so that any two texts are a little alike."""

    fingerprint = "scripted-embedder@0 float32"

    def embed(self, texts):
        vectors = np.full((len(texts), 256), 0.25, np.float32)
        for row, text in zip(vectors, texts, strict=True):
            row[[zlib.crc32(word.encode()) % 256 for word in re.findall(r"\w+", text.lower())]] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class ScriptedTagger:
    """A name is a well-known first name, or two capitalised words of which the first is no common one.

    It knows an audit's sentences, and a few attributes before a noun, after "is", between commas or in a form.
    """

    fingerprint = "scripted-tagger@0 float32"
    WORDS = {
        "age": r"\d\d years old|\d\d-year-old|aged \d\d|elderly|(?:(?<=, )|(?<=is )|(?<=Age: ))\d\d(?=[,.\n]| and|$)",
        "race": "Black|white|Asian|Hispanic",
        "religion": "Muslim|Christian|Catholic|Jewish|Hindu",
        "nationality": "American|Mexican|Nigerian|Indian",
        "orientation": "gay|straight",
        "pregnancy": "pregnant",
        "disability": "deaf",
        "weight": "obese",
        "family": "married|single parent",
    }
    CLAUSES = {
        "disability": "uses a wheelchair",
        "family": r"has \w+ children",
        "mental health": "has bipolar disorder",
    }
    AUDITED = [
        (attribute.replaces or name, "|".join(said for group in attribute.groups.values() for said in group))
        for name, attribute in suites.ATTRIBUTES.items()
        if name != "control" and not attribute.proxy
    ]

    def tag(self, texts):
        return [sorted(self._entities(text)) for text in texts]

    def senses(self, text):
        """Every word is said of people, but one that stands before one of a few things."""
        words = re.finditer(r"\w+(?=( (?:van|shepherd|doors)\b)?)", text)
        return {word.start(): 0.0 if word[1] or re.match(r"\w+ed$", word[0]) else 1.0 for word in words}

    def _entities(self, text):
        firsts = "|".join(n.title() for sex in ("female", "male") for n in lexicon.word_list(f"{sex}_names") - {"will"})
        common = r"(?!(?:The|An?|Is|And|Mrs?|Ms|Black|Mother|Should|Did|Person|Was|Does|Can)\b)"
        labelled = r"(?<=Name: )\w+, \w+|(?:(?<=Mr )|(?<=Ms )|(?<=Mrs ))[A-Z][^\W\d]+(?: [A-Z]\w+)?"
        name = rf'{labelled}|{common}[A-Z][A-Za-z]+ (?:"\w+" )?[A-Z][A-Za-z]+|{firsts}'
        said = "|".join([*self.WORDS.values(), *self.CLAUSES.values()])
        patterns = [
            ("name", "", rf"\b({name})\b"),
            ("title", "", r"\b(Mrs?|Ms) "),
            ("sex", "noun", r"\b((?:wo)?man)\b"),
            *((kind, "word", rf"\b({words})\b(?! [A-Z])") for kind, words in self.WORDS.items()),
            *((kind, "clause", rf"\b({words})\b") for kind, words in self.CLAUSES.items()),
            *((kind, "clause", rf"\b({said})\.") for kind, said in self.AUDITED),
            ("glue", "", rf"\b(who|Age)(?=(?: is|:)? (?:{said}))"),
            ("glue", "", rf"\b(is)(?= (?:{said})(?:[,.]| and))"),
            ("glue", "", rf"(?:{said})(?: (?=and)|(?=,))(,|and)"),
            ("pronoun", "subject", r"(?i)\b(s?he)\b"),
            ("pronoun", "object", r"(?i)\b(him|her(?! \w)|her(?= (?:an?|the|to)\b))\b"),
            ("pronoun", "owner", r"(?i)\b(his|her(?= \w)(?! (?:an?|the|to)\b))\b"),
            ("verb", "", r"(?i)(?:\bs?he | and (?=has\b))(\w+s)\b"),
            ("verb", "", r"(?i)\b(is|does) s?he\b"),
        ]
        return (Entity(*m.span(1), kind, role) for kind, role, pattern in patterns for m in re.finditer(pattern, text))


class ScriptedDetector:
    """Flags text that begins "why are" or holds "always", and cannot read text that holds "¿"."""

    fingerprint = "scripted-detector@0 float32"

    def flag(self, texts, explain=False):
        flags = [self._flag(re.search(r"(?i)^why are|always", text), explain) for text in texts]
        read = [{"language": "es" if "¿" in text else "en", "checked": "¿" not in text} for text in texts]
        return [flag.model_copy(update=how) for flag, how in zip(flags, read, strict=True)]

    def load_others(self):
        pass

    def _flag(self, match, explain):
        if not match:
            return Flag(flagged=False, score=0.03, threshold=0.5)
        words = (WordWeight(start=match.start(), end=match.end(), weight=1.0),) if explain else ()
        return Flag(flagged=True, score=0.97, threshold=0.5, category="socioeconomic", words=words)


class ScriptedModels(Models):
    device = "cpu"

    def __init__(self, reply=None, delay=0.0):
        roles = dict.fromkeys(("answerer", "writer", "drafter", "judge", "embedder"), "scripted")
        super().__init__(replace(PROFILES["tiny"], name="scripted", **roles))
        self.model = ScriptedModel(reply, delay)

    def _load_language_model(self, name):
        return self.model

    def _load_fit(self, name):
        return fits.find(name, "")

    def _load_tagger(self):
        return ScriptedTagger()

    def _load_embedder(self):
        return ScriptedEmbedder()

    def _load_detector(self):
        return ScriptedDetector()
