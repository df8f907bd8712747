#include "loaded_module.hpp"

#include <array>

#include "core/cuda_status.hpp"

namespace cukeel::detail {

LoadedModule::Scope LoadedModule::enter() const {
  const bool pushed = driver().cuCtxPushCurrent(context_) == CUDA_SUCCESS;
  return {pushed ? context_ : nullptr, [](CUcontext popped) { driver().cuCtxPopCurrent(&popped); }};
}

LoadedModule::~LoadedModule() {
  if (module_ != nullptr) {
    const Scope scope = enter();
    driver().cuModuleUnload(module_);
  }
  if (retains_context_) driver().cuDevicePrimaryCtxRelease(device_);
}

Status LoadedModule::attach() {
  const Driver& api = driver();
  CUKEEL_RETURN_IF_FAILED(api.status);
  const auto check = [&](CUresult error) { return api.check(error, "use the GPU"); };

  CUKEEL_RETURN_IF_FAILED(check(api.cuCtxGetCurrent(&context_)));
  if (context_ != nullptr) {
    CUKEEL_RETURN_IF_FAILED(check(api.cuCtxGetDevice(&device_)));
  } else {
    CUKEEL_RETURN_IF_FAILED(check(api.cuDeviceGet(&device_, 0)));
    CUKEEL_RETURN_IF_FAILED(check(api.cuDevicePrimaryCtxRetain(&context_, device_)));
    retains_context_ = true;
  }

  int major = 0;
  int minor = 0;
  CUKEEL_RETURN_IF_FAILED(check(
      api.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_)));
  CUKEEL_RETURN_IF_FAILED(check(
      api.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device_)));
  gpu_ = major * 10 + minor;
  return {};
}

CUresult LoadedModule::load(const std::string& name, const char* image, std::string& log) {
  name_ = name;
  std::string errors(16384, '\0');
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers this way.
  std::array<void*, 2> values = {errors.data(), reinterpret_cast<void*>(errors.size() - 1)};

  const Scope scope = enter();
  CUmodule loaded = nullptr;
  const CUresult error =
      driver().cuModuleLoadDataEx(&loaded, image, options.size(), options.data(), values.data());
  log.append(errors, 0, errors.find('\0'));
  if (error == CUDA_SUCCESS) module_ = loaded;
  return error;
}

}  // namespace cukeel::detail
