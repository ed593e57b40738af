"""The OpenAPI description of `predict`, worked out from the served models' results and options."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.serving.requests import open_options
from rnnsuite.serving.settings import MOST_BYTES, MOST_INPUTS

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_REFUSALS = {
    400: "The body or an option cannot be used.",
    401: "The API key is missing or wrong.",
    404: "There is no such model.",
    413: f"The request is over {MOST_BYTES // 10**6} MB or {MOST_INPUTS:,} inputs.",
    503: "The model's queue is full.",
}


def describe_predict(models: Iterable[Predictor]) -> dict[str, Any]:
    by_app = {model.app.name: model for model in models}
    results = [_schema(_line_type(model)) | {"title": app} for app, model in by_app.items()]
    options = [
        _object(
            {
                each.name: _schema(each.type) | {"description": each.metadata["help"]}
                for each in fields(model.app.options)
                if each.name in open_options(model)
            },
            [],
        )
        | {"title": app}
        for app, model in by_app.items()
    ]
    kinds = [{"title": app, "description": model.app.inputs_class().as_json} for app, model in by_app.items()]
    inputs = {"type": "array", "maxItems": MOST_INPUTS, "items": {"anyOf": kinds}}
    files = {"type": "array", "items": {"type": "string", "format": "binary"}}
    detail, failed = {"detail": _schema(str)}, _object({"error": _schema(str)}, ["error"])

    def answer(description: str, properties: dict[str, Any]) -> dict[str, Any]:
        return {
            "description": description,
            "content": {"application/json": {"schema": _object(properties, list(properties))}},
        }

    return {
        "requestBody": {
            "required": True,
            "content": {
                "application/json": {"schema": _object({"inputs": inputs, "options": {"anyOf": options}}, ["inputs"])},
                "multipart/form-data": {
                    "schema": _object({"files": files}, ["files"]) | {"description": "Other fields are options."}
                },
            },
        },
        "responses": {
            "200": answer(
                "What `rnnsuite predict --json` prints.", {"results": {"type": "array", "items": {"anyOf": results}}}
            ),
            "422": answer(
                "Some inputs cannot be used. Each has an error in its place.",
                {**detail, "results": {"type": "array", "items": {"anyOf": [*results, failed]}}},
            ),
            **{str(status): answer(description, detail) for status, description in _REFUSALS.items()},
        },
    }


def _line_type(model: Predictor) -> type:
    """The class of what the command line gives a line each."""
    (result,) = get_args(get_type_hints(type(model).infer)["return"])
    return get_args(get_type_hints(result.split)["return"])[0] if "split" in vars(result) else result


def _object(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


def _schema(kind: Any) -> dict[str, Any]:
    if is_dataclass(kind):
        listed = [each for each in fields(kind) if not each.metadata.get("unlisted")]
        required = [each.name for each in listed if not each.metadata.get("when_set")]
        return _object({each.name: _schema(each.type) for each in listed}, required)
    if isinstance(kind, UnionType):
        return {"anyOf": [_schema(each) for each in get_args(kind)]}
    if get_origin(kind) is dict:
        return {"type": "object", "additionalProperties": _schema(get_args(kind)[1])}
    if get_origin(kind) in (list, tuple):
        return {"type": "array", "items": _schema(get_args(kind)[0])}
    return {"type": _TYPES[kind]}
