"""Scenarios: targets kept as TOML files. One of the user's own replaces a shipped one of the same name."""

import re
import tomllib
from pathlib import Path

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import RESOURCES, config_folder, private_folder, read_text, replacing
from faceval_gui.core.target import Target, parse_rate

DEFAULT_PRESET = "door-access"
KEYS = ("title", "description", "source", "fmr", "fnmr", "every_group")


def user_folder() -> Path:
    return config_folder() / "presets"


def preset_files() -> dict[str, Path]:
    return {
        path.stem.lower(): path
        for folder in (RESOURCES / "presets", user_folder())
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.lower() == ".toml"
    }


def load_preset(name: str | Path) -> Target:
    """By name, or from a `.toml` file anywhere."""
    files = preset_files()
    path = Path(name) if str(name).lower().endswith(".toml") else files.get(str(name).lower())
    if path is None:
        raise FaceValError(f"There is no preset '{name}'. Choose from: {', '.join(sorted(files))}.")
    with explained(f"read the preset {path}", ValueError, RecursionError):
        values = {key.lower(): value for key, value in tomllib.loads(read_text(path, 1)).items()}
        texts = {key: str(value) for key, value in values.items()}  # a number may be too long to show
    if unknown := sorted(set(values) - set(KEYS)):
        raise FaceValError(f"The preset {path} has an unknown setting '{unknown[0]}'. It may set: {', '.join(KEYS)}.")
    rates = [parse_rate(texts[key], f"{key} in {path}") if key in values else None for key in ("fmr", "fnmr")]
    if not any(rates):
        raise FaceValError(f"The preset {path} needs a line such as: fmr = 0.001")
    if not isinstance(every_group := values.get("every_group", False), bool):
        raise FaceValError(f"every_group in {path} must be true or false, without quotes.")
    title, description, source = (texts.get(key, "") for key in ("title", "description", "source"))
    return Target(rates[0], rates[1], path.stem.lower(), title or path.stem, description, source, every_group)


def save_preset(title: str, target: Target) -> Target:
    """Keep `target`'s rates as a new preset of the user's own, named after its title."""
    import tomli_w

    name = "-".join(re.findall(r"\w+", title.lower()))
    if not 0 < len(name) <= 60:
        raise FaceValError("A preset's name needs between 1 and 60 letters or digits.")
    if taken := preset_files().get(name):
        raise FaceValError(f"There is already a preset '{name}', in {taken}. Choose another name.")
    values = {"title": title.strip(), "fmr": target.fmr, "fnmr": target.fnmr, "every_group": target.every_group}
    with explained(f"make the folder {user_folder()}"):
        private_folder(config_folder(), "presets")
    with replacing(user_folder() / f"{name}.toml") as file:
        tomli_w.dump({key: value for key, value in values.items() if value}, file)
    return load_preset(name)


def editable_copy(name: str) -> Path:
    """The user's own file for this preset, copied from the shipped one if need be."""
    path = preset_files()[name]
    if path.parent == user_folder():
        return path
    with explained(f"copy the preset to {user_folder()}"):
        private_folder(config_folder(), "presets")
        with replacing(user_folder() / path.name) as file:
            file.write(path.read_bytes())
    return user_folder() / path.name


def choose_target(preset: str | Path | Target | None, fmr: float | str | None, fnmr: float | str | None) -> Target:
    """A preset, or rates of the caller's own, or else the default preset."""
    if fmr is None and fnmr is None:
        return preset if isinstance(preset, Target) else load_preset(preset or DEFAULT_PRESET)
    if preset is not None:
        raise FaceValError("Give a preset or target rates of your own, not both.")
    return Target(
        None if fmr is None else parse_rate(fmr, "The target FMR"),
        None if fnmr is None else parse_rate(fnmr, "The target FNMR"),
    )
