"""What a user asks of a run. It is checked here once, whichever way it arrives."""

from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, ValidationError, field_validator

from quantgate_components.deploy.settings import Destination, Placement
from quantgate_components.names import check_name
from quantgate_components.quantize.recipes import RECIPES
from quantgate_runtime.errors import InputError, first_problem
from quantgate_runtime.settings import Frozen

type Quality = Literal["strict", "balanced"]
type Objective = Literal["throughput", "latency", "memory"]


class Training(Frozen):
    epochs: float = Field(2, gt=0, le=1000)
    batch_size: int = Field(32, ge=2, le=65536)
    learning_rate: float = Field(5e-5, gt=0, lt=1)
    gpus: int = Field(0, ge=0, le=1)


class Request(Frozen):
    """An empty value asks for the default."""

    model: str
    store: str
    name: str = ""
    revision: str = ""
    task: str = ""
    recipes: list[str] = []
    gguf: list[str] = []
    quality: Quality = "strict"
    optimize: Objective = "throughput"
    thresholds: dict[str, FiniteFloat] = {}
    prompts: dict[str, str] = {}
    data: str = ""
    calibration: str = ""
    adapter: str = ""
    train: str = ""
    training: Training = Training()
    placement: Placement = "amx"
    """Of the steps, on a cluster."""
    step_memory_gib: int = Field(0, ge=0)

    force: bool = False
    reindex: bool = False
    requested_by: str = ""
    deploy: Destination | None = None
    job: str = ""
    """The id of the run in Kubeflow."""
    retrains: int | None = None
    """The release that the parameters were taken from."""

    def repeatable(self) -> dict[str, Any]:
        """What a retrain takes over."""
        once = {"store", "name", "force", "reindex", "requested_by", "deploy", "job", "retrains"}
        return self.model_dump(exclude=once)

    @classmethod
    def parse(cls, **fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{first_problem(error)}.") from None

    @field_validator("name")
    @classmethod
    def _valid_name(cls, name: str) -> str:
        return name and check_name(name)

    @field_validator("recipes", mode="before")
    @classmethod
    def _split_recipes(cls, recipes: object) -> object:
        return recipes.replace(",", " ").split() if isinstance(recipes, str) else recipes

    @field_validator("recipes")
    @classmethod
    def _known_recipes(cls, recipes: list[str]) -> list[str]:
        for recipe in recipes:
            if recipe not in RECIPES:
                raise InputError(f"There is no recipe {recipe!r}: choose from {', '.join(RECIPES)}.")
        return [recipe for recipe in RECIPES if recipe in recipes]
