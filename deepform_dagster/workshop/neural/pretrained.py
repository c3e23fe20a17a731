"""Fetching pretrained encoders, which need the `bert` extra."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from deepform_dagster.errors import DeepformError


def has_bert_extra() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def pretrained(kind: str, name: str, **options: Any) -> Any:
    """Loads a transformers class, `kind`, from a model's name on Hugging Face or its folder."""
    try:
        return getattr(transformers(), kind).from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise DeepformError(f"cannot load the pretrained model {name!r}: {cause}") from error


def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def mixed_precision() -> Any:
    """Uses bfloat16 where the hardware has it. It is twice as fast there, and slower elsewhere."""
    import torch

    on_gpu = device() == "cuda"
    is_native = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device(), torch.bfloat16, enabled=is_native)


@cache
def transformers() -> Any:
    if not has_bert_extra():
        raise DeepformError("this model needs PyTorch: in a clone, pip install '.[bert]'")
    library = import_module("transformers")  # a plain import makes mypy read all of it
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    return library
