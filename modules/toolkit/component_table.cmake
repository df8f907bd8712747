# The libraries that COMPONENTS can ask for, named as CMake's CUDA:: targets are.

# One row per component, with the fields of the record in components.cmake.
function(_cukeel_component_table out)
  set(
    rows
    "cublas cublas cublas_v2.h yes libcublas-dev cublas libcublas-dev"
    "cublasLt cublasLt cublasLt.h yes libcublas-dev cublas libcublas-dev"
    "cuda_driver cuda cuda.h no cuda-driver-dev cudart cuda-driver-dev"
    "cudart cudart cuda_runtime.h yes cuda-cudart-dev cudart cuda-cudart-dev"
    "cudla cudla cudla.h no cuda-libraries-dev cudla libcudla-dev"
    "cudnn cudnn cudnn.h no cudnn - -"
    "cufft cufft cufft.h no libcufft-dev cufft libcufft-dev"
    "cufft_static_nocallback cufft_static_nocallback cufft.h no libcufft-static cufft libcufft-dev"
    "cufftw cufftw cufftw.h no libcufft-dev cufft libcufft-dev"
    "cuFile cufile cufile.h no libcufile-dev cufile libcufile-dev"
    "cuFile_rdma cufile_rdma cufile.h no libcufile-dev cufile libcufile-dev"
    "cufilt cufilt nv_decode.h no cuda-cuxxfilt cuxxfilt cuda-cuxxfilt"
    "culibos culibos cuda.h no cuda-libraries-static culibos cuda-libraries-dev"
    "cupti cupti cupti.h yes cuda-cupti-dev cupti cuda-cupti-dev"
    "curand curand curand.h no libcurand-dev curand libcurand-dev"
    "cusolver cusolver cusolverDn.h no libcusolver-dev cusolver libcusolver-dev"
    "cusolver_lapack cusolver_lapack cusolverDn.h no libcusolver-dev cusolver libcusolver-dev"
    "cusolver_metis cusolver_metis cusolverDn.h no libcusolver-dev cusolver libcusolver-dev"
    "cusparse cusparse cusparse.h no libcusparse-dev cusparse libcusparse-dev"
    "nccl nccl nccl.h no nccl - -"
    "nvblas nvblas nvblas.h yes libcublas-dev cublas libcublas-dev"
    "nvfatbin nvfatbin nvFatbin.h yes libnvfatbin-dev nvfatbin libnvfatbin-dev"
    "nvgraph nvgraph nvgraph.h no cuda-libraries-dev - cuda-libraries-dev"
    "nvJitLink nvJitLink nvJitLink.h yes libnvjitlink-dev nvjitlink libnvjitlink-dev"
    "nvjpeg nvjpeg nvjpeg.h yes libnvjpeg-dev nvjpeg libnvjpeg-dev"
    "nvml nvidia-ml nvml.h no cuda-nvml-dev nvml cuda-nvml-dev"
    "nvperf_host nvperf_host nvperf_host.h no cuda-cupti-dev cupti cuda-cupti-dev"
    "nvperf_target nvperf_target nvperf_target.h no cuda-cupti-dev cupti cuda-cupti-dev"
    "nvptxcompiler nvptxcompiler nvPTXCompiler.h no cuda-nvcc-impl nvptxcompiler cuda-compiler"
    "nvrtc nvrtc nvrtc.h yes cuda-nvrtc-dev nvrtc cuda-nvrtc-dev"
    "nvrtc_builtins nvrtc-builtins nvrtc.h yes cuda-nvrtc-dev nvrtc cuda-nvrtc-dev"
    "nvtx3 - nvtx3/nvToolsExt.h no cuda-nvtx-dev nvtx cuda-nvtx"
    "nvtx3_interop nvtx3interop nvtx3/nvToolsExt.h no cuda-nvtx-dev nvtx cuda-nvtx"
    "nvToolsExt nvToolsExt nvToolsExt.h no cuda-nvtx-dev nvtx cuda-nvtx"
    "OpenCL OpenCL cuda.h no cuda-opencl-dev opencl cuda-opencl-dev"
    "pcsamplingutil pcsamplingutil cupti_pcsampling_util.h no cuda-cupti-dev cupti cuda-cupti-dev"
    "profiler - cuda_profiler_api.h no cuda-profiler-api profiler cuda-profiler-api"
    "sanitizer sanitizer-public sanitizer.h no cuda-sanitizer-api sanitizer cuda-sanitizer"
    "toolkit - cuda_runtime.h no cuda-cudart-dev cudart cuda-cudart-dev"
  )
  string(REPLACE " " ";" npp "c ial icc icom idei if ig im ist isu itc s")
  list(TRANSFORM npp REPLACE "^.+$" "npp\\0 npp\\0 npp.h yes libnpp-dev npp libnpp-dev")
  set(${out} ${rows} ${npp} PARENT_SCOPE)
endfunction()
