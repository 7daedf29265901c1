"""Granite's forward pass, with a LoRA on its upper layers."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

RANK = 8
SCALE = 2.0
FIRST_ADAPTED_LAYER = 20
# Each adapted part of a layer, and llama.cpp's name for it.
ADAPTED = {
    "self_attn.q_proj": "attn_q",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.down_proj": "ffn_down",
}


class Granite:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.head_size: int = self.config["hidden_size"] // self.config["num_attention_heads"]
        self.weights: dict[str, Tensor] = {}
        for shard in folder.glob("*.safetensors"):
            self.weights |= load_file(shard)
        self.lora: dict[str, Tensor] = {}
        for layer in range(FIRST_ADAPTED_LAYER, self.config["num_hidden_layers"]):
            for part, name in ADAPTED.items():
                rows, columns = self.weights[f"model.layers.{layer}.{part}.weight"].shape
                down = (torch.rand(RANK, columns) * 2 - 1) / columns**0.5
                self.lora[f"blk.{layer}.{name}.weight.lora_a"] = down.requires_grad_()
                self.lora[f"blk.{layer}.{name}.weight.lora_b"] = torch.zeros(rows, RANK, requires_grad=True)

    def lower(self, tokens: Tensor) -> Tensor:
        """The state that the adapted layers start from, which training does not change."""
        x = self.weights["model.embed_tokens.weight"][tokens].float() * self.config["embedding_multiplier"]
        for layer in range(FIRST_ADAPTED_LAYER):
            x = self.layer(layer, x)
        return x

    def logits(self, x: Tensor, at: Tensor) -> Tensor:
        for layer in range(FIRST_ADAPTED_LAYER, self.config["num_hidden_layers"]):
            x = self.layer(layer, x)
        x = self.norm("model.norm", x[at]).bfloat16()
        logits = functional.linear(x, self.weights["model.embed_tokens.weight"])
        return logits.float() / self.config["logits_scaling"]

    def layer(self, layer: int, x: Tensor) -> Tensor:
        residual = self.config["residual_multiplier"]
        normed = self.norm(f"model.layers.{layer}.input_layernorm", x)
        projected = (self.linear(layer, f"self_attn.{it}_proj", normed) for it in "qkv")
        q, k, v = (it.view(1, len(x), -1, self.head_size).transpose(1, 2) for it in projected)
        scale = self.config["attention_multiplier"]
        attended = functional.scaled_dot_product_attention(
            self.rotate(q), self.rotate(k), v, is_causal=True, scale=scale, enable_gqa=True
        )
        x = x + residual * self.linear(layer, "self_attn.o_proj", attended.transpose(1, 2).reshape(x.shape))
        normed = self.norm(f"model.layers.{layer}.post_attention_layernorm", x).bfloat16()
        gate, up = (self.linear(layer, f"mlp.{it}_proj", normed) for it in ("gate", "up"))
        return x + residual * self.linear(layer, "mlp.down_proj", functional.silu(gate) * up)

    def linear(self, layer: int, part: str, x: Tensor) -> Tensor:
        y = functional.linear(x.bfloat16(), self.weights[f"model.layers.{layer}.{part}.weight"])
        name = f"blk.{layer}.{ADAPTED.get(part)}.weight"
        if f"{name}.lora_a" in self.lora:
            y = y + x.float() @ self.lora[f"{name}.lora_a"].T * SCALE @ self.lora[f"{name}.lora_b"].T
        return y if part in ("mlp.gate_proj", "mlp.up_proj") else y.float()

    def norm(self, name: str, x: Tensor) -> Tensor:
        weight = self.weights[f"{name}.weight"].float()
        return functional.rms_norm(x, weight.shape, weight, self.config["rms_norm_eps"])

    def rotate(self, x: Tensor) -> Tensor:
        speeds = self.config["rope_theta"] ** (-torch.arange(0, self.head_size, 2) / self.head_size)
        angles = torch.outer(torch.arange(x.shape[2]), speeds)
        (first, second), cos, sin = x.chunk(2, dim=-1), angles.cos(), angles.sin()
        return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)
