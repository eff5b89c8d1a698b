"""Fetch what a run would otherwise take from a package index on first use. The pipeline image is built with it."""

from quantgate_components.quantize.gguf.converter import converter_folder
from quantgate_components.quantize.onnx.stock import optimum_python

if __name__ == "__main__":
    print(optimum_python(), converter_folder(), sep="\n")
