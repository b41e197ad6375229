"""Converts a SmolLM2 checkpoint to the GGUF file that llama.cpp runs, without torch.

The size of every tensor is known beforehand, so each is written once, straight to its place.
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

CHECKPOINT_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")

_Kind = gguf.GGMLQuantizationType
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_VALUES_AT_ONCE = 1 << 18  # small enough to stay in the processor's cache
_BLOCK = 32


@dataclass(frozen=True)
class _Tensor:
    name: str
    stored: str
    shape: tuple[int, ...]
    offset: int


def convert(folder: Path, target: Path, quantisation: str, done: Callable[[float], None]) -> None:
    """Raises `ValueError` for a checkpoint of another kind. `done` gets the share finished."""
    config, chat, tokenizer = (json.loads((folder / n).read_bytes()) for n in CHECKPOINT_FILES[:3])
    if config.get("model_type") != "llama" or "Digits" not in str(tokenizer.get("pre_tokenizer")):
        raise ValueError("only SmolLM2 checkpoints can be converted; name a GGUF `file` instead")
    weights = folder / CHECKPOINT_FILES[3]
    tensors = _listed(weights)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, arch="llama")
    try:
        _describe(writer, config, quantisation)
        _describe_tokens(writer, config, chat["chat_template"], tokenizer)
        for tensor in tensors:
            name = names.get_name(tensor.name, try_suffixes=(".weight",))
            if name is None:
                raise ValueError(f"the checkpoint has an unknown tensor, {tensor.name}")
            kind = _kind(tensor, quantisation)
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for count, tensor in enumerate(tensors, 1):
            rows = _in_rotary_order(_read(weights, tensor), tensor.name, config)
            writer.write_tensor_data(_packed(rows, _kind(tensor, quantisation)))
            done(count / len(tensors))
    finally:
        writer.close()


def _listed(weights: Path) -> list[_Tensor]:
    with weights.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > weights.stat().st_size:
            raise ValueError(f"{weights} is damaged; delete it to download it again")
        index = json.loads(file.read(length))
    return [
        _Tensor(
            name, _STORED_AS[it["dtype"]], tuple(it["shape"]), 8 + length + it["data_offsets"][0]
        )
        for name, it in index.items()
        if name != "__metadata__"
    ]


def _kind(tensor: _Tensor, quantisation: str) -> Any:
    if len(tensor.shape) == 1 or tensor.shape[-1] % _BLOCK:
        return _Kind.F32
    # The embeddings also score the next token, where four bits cost most.
    return _Kind.Q8_0 if "embed" in tensor.name else getattr(_Kind, quantisation.upper())


def _read(weights: Path, tensor: _Tensor) -> NDArray[Any]:
    values = np.fromfile(weights, tensor.stored, math.prod(tensor.shape), offset=tensor.offset)
    return values.reshape(-1, tensor.shape[-1])


def _in_rotary_order(rows: NDArray[Any], name: str, config: dict[str, Any]) -> NDArray[Any]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return rows
    width = config["hidden_size"] // config["num_attention_heads"]
    head, place = np.divmod(np.arange(len(rows)), width)
    return np.asarray(rows[head * width + place // 2 + place % 2 * (width // 2)])


def _packed(rows: NDArray[Any], kind: Any) -> NDArray[Any]:
    step = max(1, _VALUES_AT_ONCE // rows.shape[1])
    parts = (_as_floats(rows[start : start + step]) for start in range(0, len(rows), step))
    return np.concatenate([gguf.quantize(part, kind) for part in parts])


def _as_floats(rows: NDArray[Any]) -> NDArray[np.float32]:
    if rows.dtype.kind == "f":
        return rows.astype(np.float32)
    # A bfloat16 is the upper half of a float32.
    widened: NDArray[np.uint32] = np.left_shift(rows, 16, dtype=np.uint32)
    return widened.view(np.float32)


def _describe(writer: Any, config: dict[str, Any], quantisation: str) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation.upper()}"])
    for key, source in (
        ("block_count", "num_hidden_layers"),
        ("context_length", "max_position_embeddings"),
        ("embedding_length", "hidden_size"),
        ("feed_forward_length", "intermediate_size"),
        ("attention.head_count", "num_attention_heads"),
        ("attention.head_count_kv", "num_key_value_heads"),
    ):
        writer.add_uint32(f"llama.{key}", config[source])
    writer.add_float32("llama.rope.freq_base", config["rope_theta"])
    writer.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])


def _describe_tokens(
    writer: Any, config: dict[str, Any], template: str, tokenizer: dict[str, Any]
) -> None:
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(texts)
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            kinds[added["id"]] = gguf.TokenType.CONTROL
    pairs = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([texts[number] for number in range(len(texts))])
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in pairs])
    writer.add_chat_template(template)
    writer.add_add_bos_token(False)
    for end in ("bos", "eos"):
        writer.add_uint32(f"tokenizer.ggml.{end}_token_id", config[f"{end}_token_id"])
