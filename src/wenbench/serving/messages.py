"""The JSON of requests and answers, as the OpenAPI page shows it."""

import json
from typing import Any, NoReturn, NotRequired

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from typing_extensions import TypedDict

from wenbench.core.errors import UserError
from wenbench.core.wording import listed, shown
from wenbench.data.columns.schema import Schema


class Query(BaseModel):
    """An option that is null or left out is as the server was started with."""

    model_config = ConfigDict(strict=True, extra="forbid")

    texts: list[Any]
    explain: bool | None = Field(None, description="true or false: whether to add `explanation`")
    threshold: float | None = Field(
        None, ge=0, le=1, description="a number from 0 to 1, the least probability of a label"
    )


class Reason(TypedDict):
    """A term or a column that spoke for the likeliest label."""

    term: str
    weight: float


class Prediction(TypedDict):
    """`label` is null below the threshold. An empty text has neither label nor probability.

    A model without probabilities adds `distance`, and one whose labels are grades adds `score`.
    """

    label: str | None
    probability: float | None
    distance: NotRequired[float | None]
    score: NotRequired[float | None]
    explanation: NotRequired[list[Reason]]


class Predictions(TypedDict):
    """One for each text, in order."""

    predictions: list[Prediction]


class Health(TypedDict):
    """`columns` is null unless the model takes rows."""

    status: str
    labels: list[str]
    columns: list[str] | None
    explain: bool
    threshold: float | None
    max_texts: int
    max_bytes: int


class Refusal(TypedDict):
    """The cause."""

    detail: str


def row_columns(schema: Schema) -> list[str] | None:
    """What an input must hold, if it can be more than one text."""
    takes_rows = schema.is_table or len(schema.text) > 1
    return list(map(str, schema.input_columns)) if takes_rows else None


def query_type(schema: Schema, max_texts: int) -> type[Query]:
    """`Query` with the inputs that this model takes."""
    row = dict[str, str | float | bool | None]
    kind: Any = list[str | None]
    example: list[Any] = ["央行宣布降息"]
    wanted = "a list of strings"
    if columns := row_columns(schema):
        kind = list[row] if schema.is_table else list[row] | kind
        rows = f"a list of objects that give strings or numbers for {listed(columns, 30)}"
        wanted = rows if schema.is_table else f"{rows}, or {wanted}"
        example = [dict.fromkeys(columns)]
    return create_model(
        "Query",
        __base__=Query,
        __doc__=Query.__doc__,
        __config__=ConfigDict(json_schema_extra={"examples": [{"texts": example}]}),
        texts=(kind, Field(description=wanted, json_schema_extra={"maxItems": max_texts})),
    )


def parse(body: bytes, kind: type[Query], max_texts: int) -> Query:
    """Any content type is read as JSON, since curl and others send a form's by default."""
    given = _decoded(body)
    if not isinstance(given, dict) or not given:
        raise UserError('The body must be a JSON object such as {"texts": ["央行宣布降息"]}.')
    if unknown := [name for name in given if name not in kind.model_fields]:
        raise UserError(f"Unknown field {shown(unknown[0])!r}. Use {listed(kind.model_fields)}.")
    if isinstance(texts := given.get("texts"), list) and len(texts) > max_texts:
        raise HTTPException(
            413,
            f"{len(texts):,} texts are more than the limit of {max_texts:,}. "
            "Send fewer at a time, or start the server with a higher --max-texts.",
        )
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        name, *inside = error.errors()[0]["loc"]
        place = next((f" See {name}[{at}]." for at in inside if isinstance(at, int)), "")
        wanted = kind.model_fields[str(name)].description
        raise UserError(f"{name} must be {wanted}.{place}") from None


def _decoded(body: bytes) -> Any:
    """Unlike pydantic's parser, this takes half an emoji, which cutting a text short can leave."""
    try:
        return json.loads(body, parse_constant=_refuse_constant)
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8: see byte {error.start:,}.") from None
    except RecursionError:
        raise HTTPException(400, "The body's JSON is nested too deeply.") from None
    except ValueError as error:
        raise HTTPException(400, f"The body is not valid JSON. {error}") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"In place of {name}, send null.")
