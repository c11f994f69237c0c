"""The models that another model names, such as an ensemble's members."""

from typing import Any

from omegaconf import OmegaConf

from wenbench.config.loader import Loader
from wenbench.config.overrides import quote_override
from wenbench.core.errors import UserError

# The keys that name one model each, by the class that has them.
_PARTS = {
    "wenbench.models.distilled.Distilled": ("teacher", "student"),
    "wenbench.models.svm_bert.SvmBert": ("terms",),
}


def compose_parts(loader: Loader, job: dict[str, Any], model: dict[str, Any]) -> dict[str, str]:
    """Put each name's config in its place in `model`. `job` is the job's config, unresolved.

    Gives the names that are thereby lost, such as {"model.student": "svm"}.
    """
    if names := model.get("members"):
        if not isinstance(names, list) or len(set(map(str, names))) < len(names):
            raise UserError("model.members takes a list of different models, such as [svm,cnn].")
        model["members"] = {name: _part(loader, job, name) for name in names}
        if nested := [name for name, member in model["members"].items() if "members" in member]:
            raise UserError(f"{nested[0]} is an ensemble itself. Take it out of model.members.")
    chosen = {}
    for key in _PARTS.get(model.get("_target_", ""), ()):
        if not isinstance(model.get(key), str):
            raise UserError(f"model.{key} takes the name of one model, such as svm.")
        chosen[f"model.{key}"] = model[key]
        model[key] = _part(loader, job, model[key])
    return chosen


def _part(loader: Loader, job: dict[str, Any], name: str) -> Any:
    """What `model=NAME` gives, with the job's own tokenizer, seed and pretrained encoder."""
    alone = loader.compose([quote_override(f"model={name}")])
    own = {key: alone[key] for key in ("model", "features") if key in alone}
    encoder = (job.get("features") or {}).get("pretrained")
    if encoder and "pretrained" in own.get("features", {}):
        del own["features"]
    part: Any = OmegaConf.to_container(OmegaConf.create(job | own).model, resolve=True)
    if encoder not in (None, "auto") and "pretrained" in part:
        part["pretrained"] = encoder
    compose_parts(loader, job, part)
    return part
