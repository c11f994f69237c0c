"""The routes: /predict, /health and the OpenAPI page."""

import logging
import traceback
from dataclasses import asdict, dataclass, replace
from functools import partial

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from wenbench.core.errors import UserError
from wenbench.core.version import VERSION
from wenbench.core.wording import listed, one_line
from wenbench.inference.classifier import Classifier
from wenbench.inference.novelty import Novelty
from wenbench.serving.guard import Json
from wenbench.serving.messages import (
    Health,
    Predictions,
    Query,
    Refusal,
    parse,
    query_type,
    row_columns,
)
from wenbench.serving.predictions import predictions, warm_up
from wenbench.serving.worker import Worker

log = logging.getLogger(__name__)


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
    # Its warning would quote users' texts in the log.
    classifier = replace(classifier, novelty=Novelty())
    kind, worker = query_type(classifier.schema, settings.max_texts), Worker()
    worker.warm_up(partial(warm_up, classifier))
    app = FastAPIOffline(
        title="wenbench",
        version=VERSION,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        default_response_class=Json,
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
        """Classify texts, as `wenbench predict` does."""
        if misplaced := [name for name in request.query_params if name in kind.model_fields]:
            raise UserError(f"Put {listed(misplaced)} in the JSON body, not in the URL.")
        query = parse(await request.body(), kind, settings.max_texts)
        classifier.check_threshold(query.threshold)
        body = await worker.run(partial(_answer, classifier, query, settings), request)
        return Response(body, media_type=Json.media_type)

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """The model's labels and the server's settings. It answers while the model works."""
        columns = row_columns(classifier.schema)
        return Health(status="ok", labels=classifier.labels, columns=columns, **asdict(settings))

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")

    return app


def _answer(classifier: Classifier, query: Query, settings: Settings) -> bytes:
    explain = settings.explain if query.explain is None else query.explain
    threshold = settings.threshold if query.threshold is None else query.threshold
    try:
        found = predictions(classifier, query.texts, explain, threshold)
    except UserError:
        raise
    except Exception as error:
        # Without the error's message, which may quote a text.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("The model failed with %s:\n%s", type(error).__name__, frames.rstrip())
        cause = f"The model failed with {type(error).__name__}: {one_line(error, 200)}"
        raise HTTPException(500, cause) from None
    return to_json({"predictions": found}, inf_nan_mode="null")


async def _unprocessable(request: Request, error: Exception) -> Response:
    return Json({"detail": str(error)}, 422)
