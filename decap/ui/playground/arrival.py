"""What a visitor's browser brings with it: the address, and the form as it stood before a reload."""

from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

from decap.ui.playground.typed import Entry

# Runs in the browser before the load event, and takes the place of its last input. playground.js does the saving.
COLLECT = """(visit) => {
  let saved = null;
  try { saved = JSON.parse(sessionStorage.getItem("decap-form")); } catch {}
  return [visit, JSON.stringify({ query: location.search, fragment: location.hash, saved })];
}"""


class Saved(BaseModel):
    address: str
    entry: Entry
    memory: str | None = None


class Arrival(BaseModel):
    query: str = ""
    fragment: str = ""
    saved: Saved | None = None

    @classmethod
    def read(cls, text: str | None) -> "Arrival":
        try:
            return cls.model_validate_json(text or "{}")
        except ValidationError:
            return cls()

    @property
    def parameters(self) -> dict[str, str]:
        return dict(parse_qsl(self.query[1:]) + parse_qsl(self.fragment[1:]))

    @property
    def reloaded(self) -> bool:
        return self.saved is not None and self.saved.address == self.query + self.fragment


def announce(names: list[str]) -> str:
    """A script that tells playground.js what the form holds. Its arguments are the named fields, then the memory."""
    return (
        f"(...values) => {{ const entry = Object.fromEntries({names}.map((name, i) => [name, values[i]]));"
        'dispatchEvent(new CustomEvent("decap-form", { detail: { entry, memory: values.at(-1) } })); }'
    )
