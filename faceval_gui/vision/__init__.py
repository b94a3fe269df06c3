"""Photos to embeddings. `weights`, `cache` and `decode` load without torch; the rest need it."""

import os

# torch and oneDNN each keep up to 1,024 kernels, one per size of input. The detector's sizes always vary, and the kept
# kernels then break up the heap, so that memory grows with the folder. The embedding network's still fit.
os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
