"""What a visitor's browser brings with it: the address, and the form and the result as they stood before a reload."""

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
    snapshot: str | None = None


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
        """An empty value counts only for the system prompt, where it means none."""
        given = parse_qsl(f"{self.query[1:]}&{self.fragment[1:]}", keep_blank_values=True)
        return {name: value for name, value in given if value or name == "system"}

    @property
    def reloaded(self) -> bool:
        return self.saved is not None and self.saved.address == self.query + self.fragment


def announce(names: list[str]) -> str:
    """A script that tells playground.js what to keep. It takes the named fields, the memory and the snapshot."""
    return (
        f"(...values) => {{ const entry = Object.fromEntries({names}.map((name, i) => [name, values[i]]));"
        "const [memory, snapshot] = values.slice(-2);"
        'dispatchEvent(new CustomEvent("decap-form", { detail: { entry, memory, snapshot } })); }'
    )
