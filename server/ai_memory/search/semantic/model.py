"""The embedding model: fetched once, then run on this machine."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
_WEIGHTS, _VOCABULARY = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_TOKENS = 256


def is_in(folder: Path) -> bool:
    return (folder / _WEIGHTS).is_file() and (folder / _VOCABULARY).is_file()


def download(folder: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    for name in (_VOCABULARY, _WEIGHTS):
        hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)


class Model:
    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / _VOCABULARY))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        # ONNX Runtime makes a device id and reports its use unless told not to before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # For Windows' own event tracing.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # It runs beside the user's own work.
        self._session = onnxruntime.InferenceSession(
            str(folder / _WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: the model quantises by batch, so neighbours would change a vector."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)
