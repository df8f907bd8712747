"""A GPU that the binary has no code for gives an error that names both sides."""

import library
import pytest
from devices import Output
from library import Code, StatusError

NO_IMAGE_FOR_DEVICE, UNSUPPORTED_PTX_VERSION = 209, 222


def test_a_launch_without_code_fails(gpu):
    architecture = library.call("gpu_architecture")
    if architecture == 75:
        pytest.skip("the foreign kernel is built for this GPU")
    message = f"this GPU is sm_{architecture}, but the kernels were built for sm_75"
    with pytest.raises(StatusError, match=message) as caught:
        gpu.run("launch_foreign_kernel", y=Output((1,)))
    assert caught.value.code == Code.NO_KERNEL_IMAGE


@pytest.mark.parametrize(
    ("error", "architecture", "message"),
    [
        (NO_IMAGE_FOR_DEVICE, 75, r"is sm_75, but .* for sm_80 sm_90\. Add 75 to CMAKE_CUDA_ARCH"),
        (NO_IMAGE_FOR_DEVICE, 120, "is sm_120, but .* for sm_80 sm_90, with no PTX"),
        (UNSUPPORTED_PTX_VERSION, 100, "PTX too new for this driver"),
    ],
)
def test_the_message_gives_cause_and_fix(error, architecture, message):
    with pytest.raises(StatusError, match=message):
        library.call("report_missing_kernel", error=error, gpu=architecture)
