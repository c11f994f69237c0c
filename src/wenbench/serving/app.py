"""The routes: /predict, /health and the OpenAPI page."""

from dataclasses import asdict, dataclass

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from wenbench.core.errors import UserError
from wenbench.core.version import VERSION
from wenbench.core.wording import listed
from wenbench.inference.classifier import Classifier
from wenbench.serving.guard import Json
from wenbench.serving.messages import (
    Health,
    Predictions,
    Refusal,
    parse,
    query_type,
    row_columns,
)
from wenbench.serving.worker import Job, Worker


@dataclass(frozen=True)
class Settings:
    """What a request gets unless it says otherwise, and the most that it may hold."""

    explain: bool
    threshold: float | None
    max_texts: int
    max_bytes: int


def make_app(classifier: Classifier, settings: Settings) -> FastAPI:
    """With the model warmed up."""
    classifier.check_threshold(settings.threshold)
    kind, worker = query_type(classifier.schema, settings.max_texts), Worker(classifier)
    app = FastAPIOffline(
        title="wenbench",
        version=VERSION,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        exception_handlers={UserError: _unprocessable, ClientDisconnect: _unprocessable},
    )

    @app.post(
        "/predict",
        operation_id="predict",
        response_model=Predictions,
        openapi_extra={
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": kind.model_json_schema()}},
            }
        },
        responses={
            status: {"model": Refusal, "description": cause}
            for status, cause in {
                400: "The body is not JSON in UTF-8",
                413: f"Over {settings.max_texts:,} texts or {settings.max_bytes:,} bytes",
                422: "A field is unknown, missing or wrong",
            }.items()
        },
    )
    async def predict(request: Request) -> Response:
        """Classify texts, as `wenbench predict` does.

        Add `"explain": true` for what decided each label, or `"threshold": 0.9` for no label below
        that probability.
        """
        if misplaced := [name for name in request.query_params if name in kind.model_fields]:
            raise UserError(f"Put {listed(misplaced)} in the JSON body, not in the URL.")
        query = parse(await request.body(), kind, settings.max_texts)
        classifier.check_threshold(query.threshold)
        job = Job(
            query.texts,
            settings.explain if query.explain is None else query.explain,
            settings.threshold if query.threshold is None else query.threshold,
        )
        found = await worker.answer(job, request.is_disconnected)
        body = to_json({"predictions": found}, inf_nan_mode="null")
        return Response(body, media_type=Json.media_type)

    @app.get("/health", operation_id="health", response_model=Health)
    async def health() -> Response:
        """The model's labels and the server's settings. It answers while the model works."""
        columns = row_columns(classifier.schema)
        about = {"status": "ok", "labels": classifier.labels, "columns": columns}
        return Json(about | asdict(settings))

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")

    return app


async def _unprocessable(request: Request, error: Exception) -> Response:
    return Json({"detail": str(error)}, 422)
