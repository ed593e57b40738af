"""The sizes that decide which kernel suits. They must be known before numba is loaded."""

LANES = 16  # floats in a vector: one AVX-512 register, two of AVX2 or four of NEON
# Up to here, rearranging the weights for a product costs more than it saves.
FEW_ROWS = 64
# Below this, waking a thread and sharing Python with it take longer than they save.
FEW_MULTIPLICATIONS = 8_000_000
