"""Finding and loading a static embedding model, in the background."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

DEFAULT_MODEL = "minishlab/potion-code-16M-v2"
FALLBACK_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_WORD_TABLE = "embeddings.word_embeddings.weight"
_DOWNLOAD_SECONDS = 900
_SHORTEST_PIECE = 3.5  # Letters, on average.
_SHORTEST_LEGIBLE_PIECE = 2
_PATIENCE_SECONDS = 20  # How long the first query waits for a model that is on its way.
# Run in a process of its own, so that the hub's logs and progress bars never reach a notebook cell.
_DOWNLOAD = "import sys, huggingface_hub as hub; [hub.hf_hub_download(sys.argv[1], name) for name in sys.argv[2:]]"


class Embedder:
    """Turns words into vectors. `status` says what is loaded, or why nothing is."""

    def __init__(self, choice: str) -> None:
        self.name: str | None = None
        self.status = "off" if choice == "off" else "not loaded yet"
        self._choice = choice
        self._model: Any = None
        self._centre: np.ndarray | float = 0.0
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._has_waited = False

    def start(self) -> None:
        with self._lock:
            if self._loader is None and self._choice != "off":
                self.status = "loading"
                self._loader = threading.Thread(target=self._load, name="m1nd-model", daemon=True)
                self._loader.start()

    def loaded(self) -> str | None:
        """The name of the model, if one is loaded. Only the first caller waits for one."""
        self.start()
        if self._loader and not self._has_waited:
            self._loader.join(_PATIENCE_SECONDS)
            self._has_waited = True
        return self.name

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """A unit vector for each word. What all tokens share is taken out, so unrelated words score near zero."""
        vectors = np.asarray(self._model.encode(list(words), normalize=False), dtype=np.float32)
        vectors -= self._centre * vectors.any(axis=1, keepdims=True)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)

    def knows(self, word: str) -> bool:
        """Whether the model has the word, or large pieces of it. Scraps would match other scraps."""
        [pieces] = self._piece_counts([word])
        return pieces == 1 or len(word) >= _SHORTEST_PIECE * pieces

    def embed_legible(self, words: Sequence[str]) -> np.ndarray:
        """As `embed`, with zero for a word that falls into single letters, so that a meaningless name adds no noise."""
        counts = zip(words, self._piece_counts(words), strict=True)
        is_legible = [pieces == 1 or len(word) >= _SHORTEST_LEGIBLE_PIECE * pieces for word, pieces in counts]
        return self.embed(words) * np.array(is_legible, dtype=np.float32)[:, None]

    def _piece_counts(self, words: Sequence[str]) -> list[int]:
        encoded = self._model.tokenizer.encode_batch_fast(list(words), add_special_tokens=False)
        return [len(encoding.ids) for encoding in encoded]

    def _load(self) -> None:
        try:
            name, folder = self._find()
            self._model, self._centre = _read_model(folder)
            self.name, self.status = name, "ready"
        except Exception as error:
            self.status = f"unavailable: {error}"

    def _find(self) -> tuple[str, Path]:
        if self._choice and (folder := Path(self._choice).expanduser()).is_dir():
            return self._choice, folder
        names = [self._choice] if self._choice else [DEFAULT_MODEL, FALLBACK_MODEL]
        for name in names:
            if found := _in_hub_cache(name):
                if name != names[0]:
                    threading.Thread(target=_download, args=names[:1], daemon=True).start()  # For the next session.
                return name, found
        for name in names:
            _download(name)
            if found := _in_hub_cache(name):
                return name, found
        raise LookupError(f"{' or '.join(names)} is neither a folder nor a model that could be downloaded")


def embedder_for(choice: str | os.PathLike[str] | None) -> Embedder:
    """The process's embedder for a hub name, a folder or `off`. None means `M1ND_MODEL`, or else the default."""
    name = os.fspath(choice or os.environ.get("M1ND_MODEL", "")).strip()
    return _shared_embedder("off" if name.lower() == "off" else name)


_shared_embedder = cache(Embedder)


def _in_hub_cache(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # Not a valid hub name.
        files = [try_to_load_from_cache(name, file) for file in _FILES]
        if all(isinstance(file, str) for file in files):
            return Path(str(files[0])).parent
    return None


def _download(name: str) -> None:
    with suppress(subprocess.TimeoutExpired):
        command = [sys.executable, "-P", "-c", _DOWNLOAD, name, *_FILES]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_DOWNLOAD_SECONDS)


def _read_model(folder: Path) -> tuple[Any, np.ndarray | float]:
    """Load a model2vec model, or make one from a transformer's table of word embeddings."""
    from model2vec import StaticModel
    from safetensors import safe_open
    from tokenizers import Tokenizer

    weights = folder / "model.safetensors"
    if weights.exists():
        with safe_open(weights, framework="numpy") as tensors:
            names = [name for name in tensors.keys() if name.endswith(_WORD_TABLE)]  # noqa: SIM118
            table = tensors.get_tensor(names[0]) if names else None
        if table is not None:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.no_padding()
            table = table[: tokenizer.get_vocab_size()].astype(np.float32)
            return StaticModel(table, tokenizer), table.mean(axis=0)
    return StaticModel.from_pretrained(folder, force_download=False), 0.0
