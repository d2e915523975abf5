"""Time each back end of sentence-transformers. This runs as a script, in an environment of its own.

It takes a model's name and a folder that holds task.json, and leaves there seconds.json and each back end's vectors.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import onnxruntime
import openvino
import torch
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model, export_optimized_onnx_model


def export(name: str, folder: Path, calibration: list[str]) -> None:
    onnx = SentenceTransformer(name, backend="onnx", device="cpu")
    onnx.save_pretrained(str(folder))
    export_optimized_onnx_model(onnx, "O3", str(folder))
    kind = {"AVX512": "avx512_vnni", "AVX2": "avx2"}.get(torch.backends.cpu.get_cpu_capability(), "arm64")
    export_dynamic_quantized_onnx_model(onnx, kind, str(folder), file_suffix="int8")
    intel = SentenceTransformer(name, backend="openvino", device="cpu")
    intel.save_pretrained(str(folder))
    # Its own exporter makes this call too, but calibrates on a data set from the hub.
    graph = openvino.Core().read_model(folder / "openvino/openvino_model.xml")
    samples = nncf.Dataset([dict(intel.tokenizer([text], return_tensors="np")) for text in calibration])
    quantized = nncf.quantize(graph, samples, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(calibration))
    openvino.save_model(quantized, folder / "openvino/openvino_model_int8.xml", compress_to_fp16=False)


def back_ends(threads: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    session = onnxruntime.SessionOptions()
    session.intra_op_num_threads = threads
    yield "PyTorch", "torch", {}
    if torch.cpu._is_avx512_bf16_supported():
        yield "PyTorch in bfloat16", "torch", {"dtype": torch.bfloat16}
    for title, file in {"ONNX Runtime, optimised": "model_O3", "ONNX Runtime in int8": "model_int8"}.items():
        yield title, "onnx", {"file_name": f"onnx/{file}.onnx", "session_options": session}
    for title, file in {"OpenVINO": "openvino_model", "OpenVINO in int8": "openvino_model_int8"}.items():
        yield title, "openvino", {"file_name": f"openvino/{file}.xml", "ov_config": {"INFERENCE_NUM_THREADS": threads}}


def main(name: str, folder: Path) -> None:
    task, exported = json.loads((folder / "task.json").read_text()), Path(sys.prefix, "exported", name)
    if not (exported / "openvino/openvino_model_int8.bin").exists():
        export(name, exported, task["calibration"])
    torch.set_num_threads(task["threads"])
    seconds: dict[str, float] = {}
    for title, backend, settings in back_ends(task["threads"]):
        model = SentenceTransformer(
            str(exported) if backend != "torch" else name, device="cpu", backend=backend, model_kwargs=settings
        )
        model.max_seq_length = task["limit"]
        for _ in range(task["repeats"]):
            start = time.process_time()
            vectors = model.encode(task["texts"])
            seconds[title] = min(seconds.get(title, np.inf), time.process_time() - start)
        np.savez(folder / title, vectors=vectors, alone=model.encode(task["texts"][: task["alone"]], batch_size=1))
    (folder / "seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
