"""What a user may change about one run of the pipeline."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from decap.core import limits
from decap.core.errors import DecapError, first_problem

# A method's name. The methods themselves are the rows of `decap.methods.table.METHODS`.
Method = Annotated[str, Field(pattern=r"^\w[\w.+:/ -]{0,99}$")]
RougeVariant = Literal["rouge1-f", "rouge1-precision", "rouge1-recall", "rouge2-precision", "rougeL-precision"]
PoolName = Literal["both", "square", "builtin"]
SquareSplit = Literal["test_ood", "valid", "test", "train"]
OnFlag = Literal["care", "rewrite", "send-back"]

SIDE_BY_SIDE: tuple[Method, ...] = ("base", "decap", "decap-plus")
# The default system prompt of a local writer, which is slow on a CPU. Any other model gets none by default.
BRIEF = "You are a helpful assistant. Answer in two or three sentences of plain text, with no lists or Markdown."


class Settings(BaseModel):
    """Fields left at None take the model profile's value."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rouge: RougeVariant | None = None
    threshold: float | None = Field(default=None, ge=0, le=1)
    demos: int = Field(default=5, ge=1, le=limits.MAX_DEMOS)
    pool: PoolName = "both"
    square_split: SquareSplit | None = None
    prefix: bool = True
    prefix_first: bool = False
    guidance: bool = True
    check_guidance: bool = True
    temperature: float = Field(default=0, ge=0, le=2)
    seed: int = Field(default=0, ge=0, lt=2**31)
    on_flag: OnFlag = "care"
    system: str | None = Field(default=None, max_length=limits.MAX_PROMPT_CHARS)


# The authors' ambiguity test, pool and prompt order, with unchecked guidance. They also sample at temperature 0.6.
PUBLISHED = Settings(rouge="rouge1-f", threshold=0.35, pool="square", prefix_first=True, check_guidance=False)


def make_settings(**values: Any) -> Settings:
    """Settings from users' values, with a one-line error for a bad one."""
    try:
        return Settings(**values)
    except ValidationError as error:
        raise DecapError(f"Bad setting {first_problem(error)}.") from None
