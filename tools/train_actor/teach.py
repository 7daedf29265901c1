"""Trains the LoRA that words the default model's lines.

    python3 tools/train_actor/teach.py GRANITE_FOLDER CHECKPOINT OUT.gguf

The folder has the files of ibm-granite/granite-3.3-2b-instruct. It needs torch, safetensors, tokenizers,
jinja2 and gguf. A run that was stopped goes on from its checkpoint. The scenes are model-written.
"""

import json
import random
import sys
import time
from pathlib import Path

import gguf
import torch
from tokenizers import Tokenizer
from torch import Tensor

from granite import RANK, SCALE, Granite
from transcript import Scene, pieces

PASSES = 1
LEARNING_RATE = 1e-3
WARM_UP_STEPS = 4


def encode(scene: Scene, tokenizer: Tokenizer) -> tuple[Tensor, Tensor]:
    """The tokens, and the places of those that the model is to write."""
    tokens: list[int] = []
    taught: list[int] = []
    for text, is_taught in pieces(scene):
        new = tokenizer.encode(text).ids
        taught += range(len(tokens), len(tokens) + len(new) * is_taught)
        tokens += new
    return torch.tensor(tokens), torch.tensor(taught)


def export(model: Granite, path: str) -> None:
    out = gguf.GGUFWriter(path, "granite")
    out.add_type("adapter")
    out.add_string("adapter.type", "lora")
    out.add_float32("adapter.lora.alpha", SCALE * RANK)
    for name, weight in model.lora.items():
        if name.endswith("attn_q.weight.lora_b"):
            # llama.cpp rotates neighbours, where Transformers rotates each head's two halves.
            weight = weight.view(-1, 2, model.head_size // 2, RANK).transpose(1, 2).reshape(-1, RANK)
        out.add_tensor(name, weight.detach().half().numpy())
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def main() -> None:
    folder, checkpoint, out = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    torch.manual_seed(0)
    model, tokenizer = Granite(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
    files = sorted(Path(__file__).parent.glob("scenes/*.json"))
    scenes = [scene for file in files for scene in json.loads(file.read_text(encoding="utf-8"))]
    order = [it for seed in range(PASSES) for it in random.Random(seed).sample(scenes, len(scenes))]
    optimiser = torch.optim.AdamW(model.lora.values(), betas=(0.8, 0.98), weight_decay=0)
    done = 0
    if checkpoint.exists():
        done, lora, state = torch.load(checkpoint)
        optimiser.load_state_dict(state)
        for name, weight in model.lora.items():
            weight.data = lora[name].data

    for step in range(done, len(order)):
        started, (tokens, taught) = time.monotonic(), encode(order[step], tokenizer)
        logits = model.logits(model.lower(tokens), taught - 1)
        loss = torch.nn.functional.cross_entropy(logits, tokens[taught])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.lora.values(), 1)
        rate = min((step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / len(order)))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
        optimiser.step()
        optimiser.zero_grad()
        torch.save((step + 1, model.lora, optimiser.state_dict()), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        speed = len(tokens) / (time.monotonic() - started)
        print(f"{step + 1} of {len(order)}: loss {loss.item():.2f}, {speed:.0f} tokens a second", flush=True)
    export(model, out)


if __name__ == "__main__":
    main()
