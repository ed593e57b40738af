"""The OpenAPI description of `predict`, as pydantic makes it of the served models' results and options."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import reduce
from operator import or_
from types import GenericAlias
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.serving.requests import open_options
from rnnsuite.serving.settings import MOST_BYTES, MOST_INPUTS

_REFUSALS = {
    400: "The body or an option cannot be used.",
    401: "The API key is missing or wrong.",
    404: "There is no such model.",
    413: f"The request is over {MOST_BYTES // 10**6} MB or {MOST_INPUTS:,} inputs.",
    503: "The model's queue is full.",
}


class Upload(BaseModel):
    """Other fields are options."""

    files: list[bytes]


class Failure(BaseModel):
    error: str


class Refusal(BaseModel):
    detail: str


def describe_predict(models: Iterable[Predictor]) -> dict[str, Any]:
    by_app = {model.app.name: model for model in models}
    inputs = [
        Annotated[Any, Field(title=app, description=model.app.inputs_class().as_json)] for app, model in by_app.items()
    ]
    results = [
        Annotated[kind, Field(title=f"{app}: {kind.__name__}" if number else app)]
        for app, model in by_app.items()
        for number, kind in enumerate(_line_types(model))
    ]
    request = _model(
        "Request",
        inputs=(_list_of(inputs), Field(max_length=MOST_INPUTS)),
        options=(_any_of([_options(model) for model in by_app.values()]), Field(default_factory=dict)),
    )
    answers: dict[int, tuple[str, type[BaseModel]]] = {
        200: ("What `rnnsuite predict --json` prints.", _model("Results", results=_list_of(results))),
        422: (
            "Some inputs cannot be used. Each has an error in its place.",
            _model("SomeResults", detail=str, results=_list_of([*results, Failure])),
        ),
        **{status: (description, Refusal) for status, description in _REFUSALS.items()},
    }
    content = {"application/json": _content(request), "multipart/form-data": _content(Upload)}
    return {
        "requestBody": {"required": True, "content": content},
        "responses": {
            str(status): {"description": description, "content": {"application/json": _content(kind)}}
            for status, (description, kind) in answers.items()
        },
    }


def _options(model: Predictor) -> type[BaseModel]:
    declared = (each for each in fields(model.app.options) if each.name in open_options(model))
    described = {each.name: (each.type, Field(each.default, description=each.metadata["help"])) for each in declared}
    return _model(model.app.name, **described)


def _line_types(model: Predictor) -> Sequence[type]:
    """The classes of what the command line gives a line each, the usual one first."""
    hints = (get_type_hints(vars(base)["infer"]) for base in type(model).__mro__ if "infer" in vars(base))
    (result,) = get_args(next(each["return"] for each in hints if "return" in each))
    line = get_args(get_type_hints(result.split)["return"])[0] if "split" in vars(result) else result
    return get_args(line) or [line]


def _model(name: str, /, **members: Any) -> type[BaseModel]:
    # A result's unlisted fields may be of any type.
    return create_model(name, __config__=ConfigDict(arbitrary_types_allowed=True), **members)


def _any_of(kinds: Sequence[Any]) -> Any:
    return reduce(or_, kinds) if kinds else Any


def _list_of(kinds: Sequence[Any]) -> Any:
    return GenericAlias(list, _any_of(kinds))


def _content(kind: type[BaseModel]) -> dict[str, Any]:
    """With each reference replaced by what it names, since it would not resolve inside the whole document."""
    schema = kind.model_json_schema(mode="serialization", ref_template="{model}")
    definitions = schema.pop("$defs", {})

    def inlined(part: Any) -> Any:
        if isinstance(part, dict):
            own = {key: inlined(value) for key, value in part.items() if key != "$ref"}
            return inlined(definitions[part["$ref"]]) | own if "$ref" in part else own
        return list(map(inlined, part)) if isinstance(part, list) else part

    return {"schema": inlined(schema)}
