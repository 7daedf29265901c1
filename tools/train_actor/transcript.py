"""Turns a scene into the text that the product would have the model read and write."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

Scene = dict[str, Any]
Piece = tuple[str, bool]
"""Some text, and whether it is the model's to write."""

PROMPTS = tomllib.loads((Path(__file__).parent / "../../crates/mind/prompts.toml").read_text())["reply"]
TEMPLATES = {key: jinja2.Template(source, trim_blocks=True) for key, source in PROMPTS.items()}
END = "<|end_of_text|>\n"


def start(role: str) -> str:
    return f"<|start_of_role|>{role}<|end_of_role|>"


def render(values: dict[str, Any], *keys: str) -> str:
    return "\n".join(filter(None, (TEMPLATES[key].render(values).rstrip() for key in keys)))


def pieces(scene: Scene) -> Iterator[Piece]:
    """Unlike the product's log, this one keeps each turn's note, so that one pass teaches every turn."""
    sheet = scene | {
        "others": [scene["partner"]],
        "facts": [],
        "goals": [scene["goal"]],
        "aim": scene["goal"],
    }
    sheet |= {"trust": 0.5, "warmth": 0.5, "draft": 0, "speaker": scene["partner"]}
    yield f"{start('system')}{render(sheet, 'system')}{END}{start('user')}{render(sheet, 'scene')}\n", False
    asking, settled = None, False
    for number, turn in enumerate(scene["turns"]):
        direction, remembered = turn.get("direction"), turn.get("remembered")
        values = sheet | {"price": None if settled else asking} | turn
        values |= {
            "turn": number,
            "opening": "heard" not in turn,
            "observation": {"speech": turn.get("heard"), "emotion": turn.get("shown")},
            "pressed": direction == "cover",
            "remembered": [(scene["partner"], remembered)] if remembered else [],
            "remembered_answers": bool(remembered),
            "ware": "buys" in scene,
            "has_named_price": asking is not None,
            "gives_ground": asking not in (None, values["price"]),
            "settled": settled,
        }
        heard = ["heard"] if "heard" in turn else []
        asked = render(values, *heard, "notes", "direction", "request")
        yield f"{start('user') if number else ''}{asked}{END}{start('assistant')}", False
        yield render(values, "emotion_stem"), False
        yield f" {turn['emotion']})", True
        yield render(values, "line_stem").removeprefix(")"), False
        yield f'{turn["line"]}"', True
        yield END, False
        asking, settled = turn.get("price", asking), settled or direction == "agree"
