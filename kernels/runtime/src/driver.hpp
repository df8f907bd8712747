// The driver's API. It is opened on first use, so that programs link and start without a driver.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cstddef>
#include <cukeel/status.hpp>

namespace cukeel::detail {

// A member with the name and the type of a function of cuda.h.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares that name.
#define CUKEEL_FROM_DRIVER(api) decltype(&::api) api = reinterpret_cast<decltype(&::api)>(need(#api))

class Driver {
  void* need(const char* name);
  Status start();

  void* library_ = dlopen("libcuda.so.1", RTLD_NOW);
  const char* missing_ = nullptr;

 public:
  CUKEEL_FROM_DRIVER(cuGetErrorName);
  CUKEEL_FROM_DRIVER(cuGetErrorString);
  CUKEEL_FROM_DRIVER(cuInit);
  CUKEEL_FROM_DRIVER(cuDriverGetVersion);
  CUKEEL_FROM_DRIVER(cuDeviceGet);
  CUKEEL_FROM_DRIVER(cuDeviceGetAttribute);
  CUKEEL_FROM_DRIVER(cuDevicePrimaryCtxRetain);
  CUKEEL_FROM_DRIVER(cuDevicePrimaryCtxRelease_v2);
  CUKEEL_FROM_DRIVER(cuCtxGetCurrent);
  CUKEEL_FROM_DRIVER(cuCtxGetDevice);
  CUKEEL_FROM_DRIVER(cuCtxPushCurrent_v2);
  CUKEEL_FROM_DRIVER(cuCtxPopCurrent_v2);
  CUKEEL_FROM_DRIVER(cuModuleLoadDataEx);
  CUKEEL_FROM_DRIVER(cuModuleUnload);
  CUKEEL_FROM_DRIVER(cuModuleGetFunction);
  CUKEEL_FROM_DRIVER(cuFuncGetAttribute);
  CUKEEL_FROM_DRIVER(cuFuncSetAttribute);
  CUKEEL_FROM_DRIVER(cuLaunchKernel);
  /// Null before CUDA 12.4.
  CUresult (*cuFuncGetParamInfo)(CUfunction, std::size_t index, std::size_t* offset,
                                 std::size_t* size) = nullptr;

  /// Nothing else may be used unless this is ok.
  Status status = start();

  /// `action` and `subject` complete "Cannot ...".
  Status check(CUresult error, const char* action, const char* subject = "") const;
};

const Driver& driver();

}  // namespace cukeel::detail
