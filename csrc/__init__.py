"""The kernels' sources, installed as `octoseg.csrc` so that NVRTC can compile them."""
