"""Video pipelines, fused into few kernels at run time, with the same bytes on CPU and GPU."""

from framelane._core import DeviceArray, Error, Pipeline, UsageError, __version__
from framelane._inputs import Info, InputOptions, Reader, probe, read, run
from framelane._values import Frame, Motion, Tracks, show

__all__ = [
    "DeviceArray",
    "Error",
    "Frame",
    "Info",
    "InputOptions",
    "Motion",
    "Pipeline",
    "Reader",
    "Tracks",
    "UsageError",
    "__version__",
    "probe",
    "read",
    "run",
    "show",
]
